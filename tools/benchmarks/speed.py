"""Kakite, the scikit-learn peer and the paper's exhaustive fusion, side by side.

CROWD holds known.jsonl and queries-500, -2000 and -10000.jsonl. INDEX is built there, and kept.
"""

import argparse
import functools
import itertools
import tempfile
import zlib
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from statistics import mean, median

import numpy as np
from matplotlib.axes import Axes

import kakite
from kakite.api.index import Index
from kakite.index.document import Document
from kakite.reports.charts import Chart
from kakite.retrieval.search.methods import PAIRWISE
from tools.benchmarks import meter
from tools.benchmarks.peers import tfidf
from tools.benchmarks.tasks import built, header, row

LENGTHS = (500, 2000, 10_000)
_METHODS = ("default", "paper", *PAIRWISE, "delta")
_IMPORTS = "import faiss, fugashi, lmdb, typer"


class Peer:
    """TF-IDF of each candidate's joined text, queried through the transposed matrix's rows."""

    def __init__(self, known: Path) -> None:
        authors = itertools.groupby(kakite.read(known), attrgetter("author"))
        self._vectorizer = tfidf(None)
        texts = ("".join(each.text for each in own) for _, own in authors)
        self._rows = self._vectorizer.fit_transform(texts).T.tocsr()

    def query(self, text: str) -> object:
        vector = self._vectorizer.transform([text])
        return np.argpartition(-(vector.data @ self._rows[vector.indices]), 10)[:10]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crowd", type=Path)
    parser.add_argument("index", type=Path)
    parser.add_argument("--alone", action="store_true", help="Kakite only, as for a huge crowd")
    parser.add_argument("--curve", type=Path, help="plot each method's time against N, as svg")
    parser.add_argument("--runs", type=int, default=10, help="for each point of the curve")
    options = parser.parse_args()
    known = options.crowd / "known.jsonl"
    files = {n: options.crowd / f"queries-{n}.jsonl" for n in LENGTHS}
    texts = {n: [query.text for query in kakite.read_queries(files[n])] for n in LENGTHS}

    header("", "Kakite", "peer", "ratio", "`paper`", "ratio", "zlib alone", "ratio")
    with meter.measured() as theirs:  # first, lest the system evict the idle index from its cache
        peer = None if options.alone else Peer(known)
    ours = meter.command("build", options.index, known, "--force")
    row("build", ours, *([theirs, f"{theirs.seconds / ours.seconds:.2f}"] if peer else []))
    with kakite.open(options.index) as index:
        size = meter.disk(options.index) / index.info().candidates
        row("disk for a candidate", f"{size / 1000:.0f} KB")
        for length in LENGTHS:
            _queries(index, peer, texts[length])
        _cold(options.index, texts[2000][0])
        _add(index, known, ours.seconds)
        if options.curve:
            _curve(index, known, texts[10_000][: options.runs]).save(options.curve)


def _queries(index: Index, peer: Peer | None, texts: list[str]) -> None:
    def ask(text: str) -> object:
        answer = index.query(text)
        return answer.verdict, [(each.author, each.probability) for each in answer.matches]

    times = meter.seconds(ask, texts)
    ours = median(times)
    cells = [f"{1000 * ours:.1f} ms (mean {1000 * mean(times[1:]):.1f})"]
    if peer:
        theirs = meter.typical(peer.query, texts)
        exhaustive = functools.partial(index.query, method="paper", exhaustive=True)
        paper = meter.typical(exhaustive, texts[:1])
        cells += [f"{1000 * theirs:.1f} ms", f"{theirs / ours:.2f}"]
        for seconds in (paper, _zlib_step(index, texts[0])):
            cells += [f"{seconds:.1f} s", f"{seconds / ours:.0f}"]
    row(f"median query of {len(texts[0]):,}", *cells)


def _zlib_step(index: Index, text: str) -> float:
    """The least that the paper's fusion costs with the standard library: Z(pq) and Z(qp) for all.

    It is timed on a twentieth of the candidates.
    """
    with index.reader.view() as view:
        profiles = [view.raw(number).data for number in view.candidates[::20].tolist()]
    q = text.encode("utf-16-le")
    return 20 * sum(meter.seconds(lambda p: (zlib.compress(p + q), zlib.compress(q + p)), profiles))


def _cold(path: Path, text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "query.txt")
        file.write_text(text, "utf-8")
        ours = meter.typical(lambda _: meter.python("-m", "kakite", "query", path, file), range(9))
    imports = meter.typical(lambda _: meter.python("-c", _IMPORTS), range(9))
    row("cold query", f"{ours:.2f} s, {ours / imports:.2f} × the imports")


def _add(index: Index, known: Path, build: float) -> None:
    documents = list(itertools.islice(kakite.read(known), 200))
    names = [f"newcomer {number}" for number in range(10)]
    newcomers = [
        [replace(each, author=name, text=each.text[1:]) for each in documents[n * 20 : n * 20 + 20]]
        for n, name in enumerate(names)
    ]
    first, *later = meter.seconds(index.add, newcomers)
    typical = median(later)
    row(
        "add one",
        f"{1000 * typical:.0f} ms, 1/{build / typical:,.0f} of a build (first {first:.2f} s)",
    )
    posts = [each.text for each in itertools.islice(kakite.read(known), 2100)]
    index.add([Document("prolific", text[1:]) for text in posts[100:]], refit=False)
    small, large = (
        meter.typical(index.add, [[Document(name, text[7:107])] for text in posts[:40]])
        for name in (names[0], "prolific")
    )
    shown = f"{1000 * small:.1f} ms and {1000 * large:.1f} ms ({large / small:.2f} ×)"
    row("100 characters more for an author of 10,000, and of a million", shown)


def _curve(whole: Index, known: Path, texts: list[str]) -> Chart:
    """Inoue and Yamana's experiment: the published methods exhaustive, the default as it is."""
    total = whole.info().candidates
    sizes = [n for power in range(1, 6) for m in (1, 2, 5) if (n := m * 10**power) < total]
    header("N", *(f"{method}, ms" for method in _METHODS))

    def point(index: Index, size: int) -> list[float]:
        index.query(texts[0])
        asks = (
            functools.partial(index.query, method=m, exhaustive=m != "default") for m in _METHODS
        )
        times = [1000 * mean(meter.seconds(ask, texts)) for ask in asks]
        row(size, *(f"{time:.0f}" for time in times))
        return times

    points = []
    for size in sizes:
        with built(itertools.islice(kakite.read(known), 20 * size), None) as index:
            points.append(point(index, size))
    points.append(point(whole, total))

    def draw(axes: Axes) -> None:
        for method, times in zip(_METHODS, np.transpose(points), strict=True):
            style = "-" if method in ("default", "paper") else ":"
            axes.loglog([*sizes, total], times, style, label=method)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:,g}")
        axes.set(xlabel="candidates", ylabel="milliseconds a query")
        axes.legend()

    return Chart("Query time against the number of candidates", draw)


if __name__ == "__main__":
    main()
