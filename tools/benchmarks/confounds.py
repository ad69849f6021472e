"""Whether something that is not authorship decides an answer.

In each draw a quarter of the authors are strangers, and each confound is put into the known text
of one candidate. Then it is put into every query. A false match is a `match` for a stranger's
text. First is the share of the untouched candidates' texts that rank their own author first.
Each distance is from the same queries, unchanged. Altered is the share of queries that the
confound changed at all: a row in which it is low shows little.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from statistics import fmean

from kakite import Document, Index, Query
from tools.benchmarks import confound_sets, processing_sets
from tools.benchmarks.confound_sets import Confound, Quotation
from tools.benchmarks.tasks import Task, built, header, parser, right, row

SETS: dict[str, Mapping[str, Mapping[str, Confound | Quotation]]] = {
    **confound_sets.SETS,
    **processing_sets.SETS,
}
# For each task: the length of its queries, and the most authors that are taken.
_SIZES = {
    "chat": (500, 192),
    "aozora-works": (2000, 60),
    "fiction-en": (2000, 25),
    "blogs": (2000, 300),
}
_QUERIES = 80
_UNCHANGED = "unchanged"
_UNGROUPED = "ungrouped posts"
_OLD_SPELLING = re.compile("[ゐゑ]|[あだな]つた|やう[なに]")


@dataclass
class Figures:
    """One row's outcomes, query by query, over all draws."""

    false: list[bool] = field(default_factory=list)
    first: list[bool] = field(default_factory=list)
    altered: list[bool] = field(default_factory=list)


@dataclass(frozen=True)
class Draw:
    """Who is in the index, who carries which confound, and the queries that every row asks."""

    candidates: list[str]
    carriers: dict[str, str]
    absent: list[Query]
    present: list[Query]

    def ask(self, index: Index, texts: Sequence[str], figures: Figures) -> None:
        """`texts` stand for the queries of `absent`, and then for those of `present`."""
        answers, split = index.query_many(texts, 1), len(self.absent)
        figures.false += [answer.verdict == "match" for answer in answers[:split]]
        figures.first += right(self.present, answers[split:])


def drawn(task: Task, confounds: Sequence[str], number: int, most: int) -> Draw:
    random = Random(number)
    (queries,) = task.queries.values()
    candidates = [author for n, author in enumerate(task.known) if n % 4 != number % 4]
    if len(candidates) <= len(confounds):
        raise SystemExit(f"{task.name} has too few authors for {len(confounds)} confounds.")
    carriers = dict(zip(confounds, random.sample(candidates, len(confounds)), strict=True))
    absent = [query for query in queries if query.author not in candidates]
    untouched = set(candidates) - set(carriers.values())
    present = [query for query in queries if query.author in untouched]
    if not absent or not present:
        raise SystemExit(f"{task.name} has too few queries for a draw.")
    absent, present = (random.sample(each, min(most, len(each))) for each in (absent, present))
    return Draw(candidates, carriers, absent, present)


def _confounded(
    task: Task, draw: Draw, confounds: Mapping[str, Confound | Quotation], random: Random
) -> Iterator[Document]:
    carried = {author: confounds[name] for name, author in draw.carriers.items()}
    for document in task.documents(draw.candidates):
        confound = carried.get(document.author)
        if confound is None or isinstance(confound, Quotation):
            yield document
        else:
            yield replace(document, text=confound(document.text, random))


def _posts(documents: Sequence[Document]) -> list[Document]:
    """A document for each post, with nothing to tell its thread."""
    return [
        Document(each.author, post) for each in documents for post in each.text.split("\n") if post
    ]


def measure(task: Task, chosen: str, options: argparse.Namespace) -> dict[str, Figures]:
    confounds = SETS[chosen][task.name]
    rows: dict[str, Figures] = defaultdict(Figures)
    for number in range(options.draws):
        draw = drawn(task, list(confounds), number, options.queries or _QUERIES)
        plain = [query.text for query in draw.absent + draw.present]
        with built(_confounded(task, draw, confounds, Random(number)), options.jobs) as index:
            draw.ask(index, plain, rows[_UNCHANGED])
            for name, confound in confounds.items():
                if isinstance(confound, Quotation):
                    confound = confound.of(each.text for each in task.known[draw.carriers[name]])
                random = Random(f"{name} {number}")
                texts = [confound(text, random) for text in plain]
                rows[name].altered += [new != old for new, old in zip(texts, plain, strict=True)]
                draw.ask(index, texts, rows[name])
        if (chosen, task.name) == ("known", "chat"):
            with built(_posts(task.documents(draw.candidates)), options.jobs) as index:
                draw.ask(index, plain, rows[_UNGROUPED])
    return rows


def report(title: str, rows: Mapping[str, Figures]) -> None:
    base = rows[_UNCHANGED]
    print(f"\n{title}: {len(base.false):,} texts by strangers, {len(base.first):,} by candidates")
    header("confound", "altered", "false matches", "distance", "first", "distance")
    for name, figures in rows.items():
        cells: list[object] = [f"{fmean(figures.altered):.2f}" if figures.altered else ""]
        for own, unchanged in ((figures.false, base.false), (figures.first, base.first)):
            distance = fmean(own) - fmean(unchanged)
            cells += [fmean(own), "" if figures is base else f"{distance:+.3f}"]
        row(name, *cells)


def _unwrapped(text: str) -> str:
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text))


def prepared(name: str, options: argparse.Namespace) -> Task:
    """Some of a task's authors, free of the old spelling and the wrapping that rows put in."""
    length, most = _SIZES[name]
    # Queries are bounded in each draw, once the authors are chosen.
    task = Task.load(argparse.Namespace(**vars(options) | {"queries": None}), name)
    queries = task.queries[length]
    usable = set(task.known)
    if name == "aozora-works":
        texts: list[Document | Query] = [*task.documents(), *queries]
        usable -= {each.author for each in texts if _OLD_SPELLING.search(each.text)}
    authors = [author for author in task.known if author in usable]
    authors = Random(0).sample(authors, min(options.authors or most, len(authors)))
    task = replace(task, queries={length: queries}).only(authors)
    if name != "fiction-en":
        return task
    known = {
        author: [replace(each, text=_unwrapped(each.text)) for each in own]
        for author, own in task.known.items()
    }
    queries = [each._replace(text=_unwrapped(each.text)) for each in task.queries[length]]
    return Task(name, known, {length: queries})


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--set", action="append", choices=list(SETS))
    arguments.add_argument("--task", action="append", choices=list(_SIZES))
    arguments.add_argument("--draws", type=int, default=4, help="four make each author a stranger")
    arguments.add_argument("--authors", type=int, help="at most this many of each task")
    arguments.epilog = (
        f"A row asks at most --queries ({_QUERIES}) texts by strangers in each draw, and as many "
        "by candidates."
    )
    options = arguments.parse_args()
    if options.draws < 1:
        arguments.error("--draws must be at least 1")
    tasks = [prepared(name, options) for name in options.task or _SIZES]
    for chosen in options.set or SETS:
        for task in tasks:
            report(f"`{chosen}` on `{task.name}`", measure(task, chosen, options))


if __name__ == "__main__":
    main()
