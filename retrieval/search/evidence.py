"""The fused scorers on the shortlist, once quotations are set aside."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kakite.index.language.text import BREAK, Mask
from kakite.index.style.matrix import Dense
from kakite.index.style.profile import Profile
from kakite.index.style.quotation import SUSPECTS, Shingles
from kakite.retrieval.calibration.odds import FIELD, Reals
from kakite.retrieval.search.candidate_set import CandidateSet
from kakite.retrieval.search.options import Options
from kakite.retrieval.search.question import QueryFeatures, Question
from kakite.retrieval.search.view import Numbers, View

COPY = 0.3  # the share of a text from which it is a copy
_FINALISTS = 3  # who are checked for quotations, whether or not they were suspects
_QUOTING = 0.1  # the share of quotations from which a text may quote any of the field
_MISLEADING = 0.25  # and from which their loss calls for a new shortlist
_CELLS = 400_000  # looked up at a time: more would fall out of the processor's cache
_NO_EVIDENCE = -9.0  # the score of a candidate who has no text that counts
_MAY_LACK = 25_000  # characters of a profile that can lack its author's latest few


class Evidence(NamedTuple):
    """Those who were scored on this `reading`: their `z` (candidates, terms), and `views`
    (candidates, views) of them, the least of which is a candidate's score.

    The `usual` are on the index's own shortlist. Leads were calibrated against those, so they are
    measured against those, however many more a user has scored. `copied` is whose copy the text
    is; it is then read whole, since too little might be left.
    """

    reading: QueryFeatures
    numbers: Numbers
    z: Dense
    views: Reals
    usual: Mask
    copied: int | None
    counted: Numbers  # the characters of known text that count

    @property
    def scores(self) -> Reals:
        return np.asarray(self.views.min(axis=1))

    def field(self, scores: Reals) -> Reals:
        """The best of the usual ones' `scores`, falling."""
        return -np.sort(-(scores[self.usual] if self.usual.any() else scores))[:FIELD]


def gather(
    view: View,
    question: Question,
    options: Options,
    field: CandidateSet,
    guests: Mapping[int, Profile] | None = None,
) -> Evidence:
    """`guests` are profiles that are not in the index, under negative numbers."""
    plain = question.reading()
    depth = view.fitted.calibration.depth(plain.size)
    size = max(field.authors if options.exhaustive else options.shortlist or depth, options.k)
    profiles = Profiles(view, guests or {})
    listed = [*(guests or ()), *(() if field.listed is None else field.listed.tolist())]
    nearest = field.shortlist(view, plain.vector, size).tolist()
    view.foresee(nearest)
    suspects = [*nearest[:SUSPECTS], *(listed if len(listed) <= SUSPECTS else ())]
    copied = find_copied(question, profiles, suspects)
    if copied is None and (quoted := sum(map(question.share, suspects))) >= _QUOTING:
        rest = question.reading(suspects) if quoted >= _MISLEADING else plain
        if rest.counts.characters < (1 - _MISLEADING) * plain.counts.characters:
            nearest = field.shortlist(view, rest.vector, size).tolist()
            view.foresee(nearest)
        suspects += nearest[:FIELD]
    reading, copied = _read(question, profiles, suspects)
    numbers = list(dict.fromkeys([*nearest, *listed]))
    z, views = weigh(reading, profiles, numbers)
    finalists = [numbers[at] for at in np.argsort(-views[:, 0])[:_FINALISTS]]
    again, copied = _read(question, profiles, [*suspects, *finalists])
    if again is not reading:
        reading, (z, views) = again, weigh(again, profiles, numbers)
    counted = np.array([profiles[number].counted for number in numbers], np.int64)
    silent = counted == 0
    views[silent] = _NO_EVIDENCE
    usual = (np.arange(len(numbers)) < min(len(nearest), depth)) & ~silent
    return Evidence(reading, np.array(numbers, np.int64), z, views, usual, copied, counted)


class Profiles(dict[int, Profile]):
    """By number, each read once."""

    def __init__(self, view: View, guests: Mapping[int, Profile]) -> None:
        super().__init__(guests)
        self.view = view

    def __missing__(self, number: int) -> Profile:
        return self.setdefault(number, self.view.profile(number))

    def sources(self, numbers: Iterable[int]) -> list[tuple[int, Shingles]]:
        found = []
        for number in dict.fromkeys(numbers):
            profile = self[number]
            found.append((number, profile.shingles))
            large = number >= 0 and profile.counted > _MAY_LACK
            if large and (recent := self.view.catalogue.recent(number)):
                model = self.view.fitted.model
                found.append((number, model.shingles(BREAK.join(each.text for each in recent))))
        return found


def weigh(
    reading: QueryFeatures, profiles: Profiles, numbers: Sequence[int]
) -> tuple[Dense, Reals]:
    """These candidates' z-scores, and the fusion's views of them."""
    new = [n for n in numbers if n < 0 or n not in reading.scored]  # guests' numbers are reused
    step = max(_CELLS // max(len(reading.counts.features), 1), 8)
    for some in (new[at : at + step] for at in range(0, len(new), step)):
        z = reading.scoring.z_scores(map(profiles.__getitem__, some), len(some))
        reading.scored.update(zip(some, z, strict=True))
    z = np.array([reading.scored[number] for number in numbers])
    return z, reading.fitted.calibration.fusion.views(z, reading.size)


def find_copied(question: Question, profiles: Profiles, suspects: Sequence[int]) -> int | None:
    """Which of them has much of the text, if any."""
    question.compare(profiles.sources(n for n in suspects if n not in question.quoted))
    most = max(suspects, key=question.share, default=None)
    return None if most is None or question.known or question.share(most) < COPY else most


def _read(
    question: Question, profiles: Profiles, suspects: list[int]
) -> tuple[QueryFeatures, int | None]:
    copied = find_copied(question, profiles, suspects)
    return question.reading(suspects if copied is None else ()), copied
