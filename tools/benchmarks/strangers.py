"""How far verdicts and probabilities hold.

fifths: each fifth of the authors is left out in turn. small: indexes of a few authors.
closed: `if_present` among 2, 3 and 5 candidates. pairs: the ratios of `same` and `verify`.
accounts: new accounts of a few posts, half of them strangers, against known ones.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kakite.api.index import Index
from kakite.index.document import Document
from kakite.index.reading import Query
from kakite.retrieval.explanation.validation import Validation
from kakite.retrieval.search.answers import Answer
from tools.benchmarks.tasks import TASKS, Task, built, header, parser, right, row

_KNOWN, _POSTS = 150, 20  # accounts, and the posts of a new one


class Outcome(NamedTuple):
    matched: bool
    right: bool
    probability: float


class Tally:
    """Outcomes by query length, for authors who are in the index and for strangers."""

    def __init__(self) -> None:
        self.present: dict[int, list[Outcome]] = defaultdict(list)
        self.absent: dict[int, list[Outcome]] = defaultdict(list)

    def ask(self, index: Index, length: int, queries: Sequence[Query], present: bool) -> None:
        self.add(length, queries, index.query_many(queries, 1), present)

    def add(
        self, length: int, queries: Sequence[Query], answers: Sequence[Answer], present: bool
    ) -> None:
        (self.present if present else self.absent)[length] += [
            Outcome(answer.verdict == "match", hit, answer.matches[0].probability or 0.0)
            for answer, hit in zip(answers, right(queries, answers), strict=True)
        ]

    def rows(self, *label: object) -> None:
        for length, own in self.present.items():
            present, absent = np.array(own), np.array(self.absent[length])
            named = float(np.mean(present[:, 0] * present[:, 1]))
            false = float(absent[:, 0].mean())
            error = _error([(each[:, 1], each[:, 2]) for each in (present, absent)])
            sure = float(np.mean(absent[:, 2] >= 0.9))
            row(*label, f"{length:,}", len(absent), false, named, error, sure)


def _error(sides: Sequence[tuple[np.ndarray, np.ndarray]]) -> float:
    """Expected calibration error in ten bins, from hits and stated probabilities. Each of the
    `sides` counts as much as another.
    """
    gaps = np.zeros(10)
    for hits, stated in sides:
        bins = np.minimum(stated * 10, 9).astype(int)
        gaps += np.bincount(bins, hits - stated, 10) / len(hits) / len(sides)
    return float(np.abs(gaps).sum())


def fifths(task: Task, options: argparse.Namespace) -> Tally:
    """Each query is asked once as a stranger's, and once with its author present."""
    tally, fifth = Tally(), {author: n % 5 for n, author in enumerate(task.known)}
    for out in range(options.fifths):
        with built(task.documents(a for a in task.known if fifth[a] != out), options.jobs) as index:
            for length, queries in task.queries.items():
                for present, wanted in ((False, out), (True, (out + 1) % 5)):
                    chosen = [query for query in queries if fifth[str(query.author)] == wanted]
                    tally.ask(index, length, chosen, present)
    return tally


def small(task: Task, size: int, background: int, options: argparse.Namespace) -> Tally:
    tally, draws = Tally(), random.Random(size)
    for _ in range(options.draws):
        drawn = draws.sample(list(task.known), size + background)
        others = task.documents(drawn[size:])
        with built(task.documents(drawn[:size]), options.jobs, others) as index:
            for length, queries in task.queries.items():
                tally.ask(index, length, _by(queries, drawn[:size])[:30], True)
                strangers = _by(queries, task.known.keys() - drawn)
                tally.ask(index, length, draws.sample(strangers, 25), False)
    return tally


def accounts(task: Task, options: argparse.Namespace) -> Tally:
    """A post is a line of a query, and the length in the table is a number of posts."""
    tally, draws = Tally(), random.Random(0)
    lines = {str(query.author): query.text.splitlines() for query in task.queries[2000]}
    for _ in range(options.draws):
        drawn = draws.sample(list(task.known), len(task.known))
        strangers = [author for author in drawn[_KNOWN:] if author in lines]
        returned = [author for author in drawn[:_KNOWN] if author in lines][: len(strangers)]
        with built(task.documents(drawn[:_KNOWN]), options.jobs) as index:
            for present, authors in ((True, returned), (False, strangers)):
                starts = {a: draws.randrange(max(len(lines[a]) - _POSTS, 1)) for a in authors}
                posts = [Document(a, t) for a, n in starts.items() for t in lines[a][n:][:_POSTS]]
                answers = index.query_accounts(posts, 1)
                tally.add(_POSTS, [Query(a.query, "", a.query) for a in answers], answers, present)
    return tally


def _by(queries: Iterable[Query], authors: Iterable[str]) -> list[Query]:
    wanted = set(authors)
    return [query for query in queries if query.author in wanted]


def closed(task: Task, options: argparse.Namespace) -> None:
    """If one of a few candidates wrote it. In every other draw, one is known from one work."""
    header("task", "candidates", "query", "right", "stated", "calibration error", "with one work")
    for size in (2, 3, 5):
        found: dict[int, list[tuple[bool, float, bool]]] = defaultdict(list)
        draws, asked = random.Random(size), {q.author for q in task.queries[2000]}
        for draw in range(options.draws):
            drawn = draws.sample([author for author in task.known if author in asked], size)
            first = task.known[drawn[0]]
            work = Counter(each.group for each in first).most_common(1)[0][0]
            own = [each for each in first if each.group == work or not draw % 2]
            with built(own + task.documents(drawn[1:]), 1) as index:
                for length, queries in task.queries.items():
                    some = _by(queries, drawn)
                    some = draws.sample(some, min(len(some), 4 if length > 10_000 else 10))
                    answers = index.query_many(some, 1)
                    found[length] += [
                        (hit, answer.matches[0].if_present, bool(draw % 2))
                        for answer, hit in zip(answers, right(some, answers), strict=True)
                        if answer.matches[0].if_present is not None
                    ]
        for length, outcomes in found.items():
            hits, stated, one = np.array(outcomes).T
            errors = (_error([(hits[at], stated[at])]) for at in (one >= 0, one > 0))
            row(task.name, size, f"{length:,}", float(hits.mean()), float(stated.mean()), *errors)


def pairs(task: Task, options: argparse.Namespace) -> None:
    """`same` on authors who are not in the index, and `verify` on those who are."""
    authors = [a for a in task.known if _by(task.queries[2000], [a])][:1500]
    outside, draws = authors[::3], random.Random(0)
    inside = [author for author in task.known if author not in outside][:2000]
    header("task", "question", "trials", "Cllr", "equal error rate")
    with built(task.documents(inside), options.jobs) as index:

        def same(author: str, text: str) -> float | None:
            known = "\n".join(each.text for each in task.known[author])
            return index.same(known, text).likelihood_ratio

        def verify(author: str, text: str) -> float | None:
            return index.verify(author, text).likelihood_ratio

        for ask, people in ((same, outside), (verify, inside)):
            queries = _by(task.queries[2000], people)
            queries = draws.sample(queries, min(len(queries), 300))
            claims = [draws.choice([a for a in people if a != q.author]) for q in queries]
            own = [ask(str(q.author), q.text) for q in queries]
            other = [ask(claim, q.text) for claim, q in zip(claims, queries, strict=True)]
            found = Validation.of(*([ratio or 1.0 for ratio in each] for each in (own, other)))
            assert found is not None
            row(task.name, ask.__name__, 2 * len(queries), found.cllr, found.equal_error_rate)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("what", choices=["fifths", "small", "closed", "pairs", "accounts"])
    arguments.add_argument("--task", action="append", choices=TASKS)
    arguments.add_argument("--fifths", type=int, default=5, help="how many of the five to run")
    arguments.add_argument("--draws", type=int, default=20, help="small indexes of each size")
    arguments.add_argument("--size", action="append", help="of small ones, as 10 or 3+50")
    options = arguments.parse_args()
    if options.what in ("fifths", "small", "accounts"):
        figures = "false matches", "right matches", "calibration error", "strangers at 0.9"
        header("index", "query", "strangers", *figures)
    for name in options.task or (TASKS if options.what == "fifths" else TASKS[:1]):
        task = Task.load(options, name)
        if options.what in ("fifths", "accounts"):
            {"fifths": fifths, "accounts": accounts}[options.what](task, options).rows(name)
        elif options.what == "small":
            for label in options.size or ["10", "30", "3+50"]:
                size, _, background = label.partition("+")
                small(task, int(size), int(background or 0), options).rows(label)
        else:
            {"closed": closed, "pairs": pairs}[options.what](task, options)


if __name__ == "__main__":
    main()
