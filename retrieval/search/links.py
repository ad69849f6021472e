"""Pairs and groups of candidates who seem to be one person."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from kakite.index.errors import Error
from kakite.index.workers import Workers
from kakite.retrieval.calibration.look_alikes import LEAST, look_alikes
from kakite.retrieval.calibration.trials import FEWEST_AUTHORS
from kakite.retrieval.search import batch, neighbours
from kakite.retrieval.search.options import Options
from kakite.retrieval.search.question import Question
from kakite.retrieval.search.view import Reader, View

_EVERYONE = 1000  # candidates whose texts are all asked with
_SAMPLE = 200  # of more than that, who show how alike different people are
_USUAL_LIKENESS = 0.8  # at which a pair is as strong as its lead
_MUCH_ALIKE = 0.75  # the least likeness within a group, or against a background
_FEW = 50  # candidates
_CLEAR_LEAD = 4.5  # deviations of the runners-up


@dataclass(frozen=True)
class Link:
    """`lead` is how far each stands out for the other's text, in deviations of the runners-up.

    `chance` is how often one candidate gets such a partner by chance. `shared` is the part of the
    shorter one's text that both have word for word, which is no part of the evidence. Pairs that
    are joined through any others have one `group`, numbered from 1, and these are its `members`.
    """

    first: str
    second: str
    lead: float
    chance: float
    shared: float
    group: int
    members: tuple[str, ...]


class _Pair(NamedTuple):
    chance: float
    lead: float
    likeness: float
    a: int
    b: int


def link(reader: Reader, rate: float, workers: Workers) -> list[Link]:
    """The surest pairs, of which `rate` may be wrong, group by group."""
    Options(false_match_rate=rate)
    with reader.view() as view:
        numbers, authors = view.candidates.tolist(), view.totals.candidates + view.totals.background
        if authors < FEWEST_AUTHORS:
            raise Error(
                f"the index is too small to know how alike strangers are: that takes "
                f"{FEWEST_AUTHORS} authors. Add other authors' texts with --background."
            )
        pairs = _surest(_pairs(reader, view, workers), len(numbers), rate)
        partners = Counter(number for pair in pairs for number in (pair.a, pair.b))
        # A few people of one genre, among many of another, stand out as one person's accounts do.
        kept = [
            pair
            for pair in pairs
            if pair.likeness >= _MUCH_ALIKE
            or (min(partners[pair.a], partners[pair.b]) == 1 and authors <= 2 * len(numbers))
        ]
        return _links(view, _surest(kept, len(numbers), rate))


def doubles(view: View) -> dict[str, str]:
    """Candidates, each with a background author who seems to be the same person.

    They are each other's nearest, by a clear lead. Only a small field is looked at.
    """
    totals = view.totals
    enough = totals.candidates + totals.background >= FEWEST_AUTHORS
    if not (totals.background and enough and totals.candidates <= _FEW):
        return {}
    found = {}
    for a in view.candidates.tolist():
        for b, ahead in islice(neighbours.leads(view, a).items(), 1):
            other = view.catalogue.candidate(b)
            back = dict(islice(neighbours.leads(view, b).items(), 1)) if other.background else {}
            if _mutual(ahead, back.get(a, 0)) >= _CLEAR_LEAD:
                found[view.catalogue.candidate(a).name] = other.name
    return found


def _mutual(ahead: float, back: float) -> float:
    """The geometric mean: a likeness that holds only one way counts for little."""
    return math.sqrt(max(ahead, 0) * max(back, 0))


def _pairs(reader: Reader, view: View, workers: Workers) -> list[_Pair]:
    """Those who stand out for each other, the surest first."""
    numbers, authors = view.candidates.tolist(), view.totals.candidates + view.totals.background
    leads: dict[int, dict[int, float]] = {}

    def ask(some: Iterable[int]) -> None:
        new = sorted(set(some).intersection(numbers).difference(leads))
        found = batch.each(reader, neighbours.leads, new, workers, "linking") if new else ()
        leads.update(zip(new, found, strict=True))

    sample, hopes = set(numbers), set[tuple[int, int]]()
    if len(numbers) > _EVERYONE:
        sample = set(np.random.default_rng(0).choice(numbers, _SAMPLE, replace=False).tolist())
        hopes = neighbours.promising(view)
    ask([*sample, *(a for a, _ in hopes)])
    hopes |= {(a, b) for a in sample for b in leads[a]}
    ask(b for a, b in hopes if leads[a].get(b, 0) >= LEAST)
    # A pair counts at the end with the greater lead, so a sample of ends gives a fair one of pairs.
    mutual = {
        (a, b): both
        for a, own in leads.items()
        for b, ahead in own.items()
        if (ahead, a) > (back := leads.get(b, {}).get(a, 0), b)
        and (both := _mutual(ahead, back)) >= (LEAST if a in sample else _CLEAR_LEAD)
    }
    alike = list(batch.each(reader, neighbours.likeness, mutual, workers, "checking pairs"))
    strengths = np.array(list(mutual.values())) * np.sqrt(np.clip(alike, 0, 1) / _USUAL_LIKENESS)
    seen = strengths[[a in sample for a, _ in mutual]]
    chances = 2 * look_alikes(strengths, seen, authors) / max(len(sample), 1)  # a pair has two ends
    rows = zip(chances.tolist(), mutual.items(), alike, strict=True)
    return sorted(_Pair(chance, ahead, likeness, *ends) for chance, (ends, ahead), likeness in rows)


def _surest(pairs: list[_Pair], candidates: int, rate: float) -> list[_Pair]:
    """The first ones, of which `rate` may be wrong (Benjamini and Hochberg 1995)."""
    sure = (n for n, pair in enumerate(pairs, 1) if pair.chance * candidates / 2 <= rate * n)
    return pairs[: max(sure, default=0)]


def _links(view: View, pairs: list[_Pair]) -> list[Link]:
    from scipy.cluster.hierarchy import DisjointSet

    names = {n: view.catalogue.candidate(n).name for pair in pairs for n in (pair.a, pair.b)}
    people = DisjointSet(names.values())
    for pair in pairs:
        people.merge(names[pair.a], names[pair.b])
    groups: dict[tuple[str, ...], int] = {}
    links = []
    for chance, ahead, _, a, b in pairs:
        first, second = sorted((names[a], names[b]))
        members = tuple(sorted(people.subset(first)))
        group = groups.setdefault(members, len(groups) + 1)
        links.append(
            Link(first, second, ahead, min(chance, 1), _shared(view, a, b), group, members)
        )
    return sorted(links, key=lambda each: each.group)


def _shared(view: View, a: int, b: int) -> float:
    both = sorted(map(view.catalogue.candidate, (a, b)), key=lambda c: (c.characters, c.name))
    shorter, longer = (each.number for each in both)
    question = Question.of_candidate(view, shorter)
    question.compare([(longer, view.profile(longer).shingles)])
    return question.share(longer)
