"""Each question through Python, HTTP and a cold command line, with a short and a long text.

QUERIES is a table or folder of texts. The first is the short one, and they are joined for the long.
"""

import argparse
import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import kakite
from tools.benchmarks import meter
from tools.benchmarks.tasks import header, row
from tools.load_test import Server, serving

_LONG = 200_000  # characters
_AGAIN = 1.0  # seconds under which a step is timed thrice


class Step(NamedTuple):
    """A command's `words`, and the same as the `keywords` of its method and its request."""

    name: str
    words: list[object]
    keywords: dict[str, Any]


def _about_texts(text: str, file: Path, other: Path, author: str) -> Iterator[Step]:
    for name in ("query", "explain", "rolling"):
        yield Step(name, [file], {"text": text})
    yield Step("verify", [author, file], {"author": author, "text": text})
    yield Step("same", [file, other], {"first": text, "second": other.read_text("utf-8")})
    yield Step("map", [file], {"texts": {"text": text}})


def _time(index: kakite.Index, server: Server, step: Step, label: str) -> None:
    ways = (
        lambda _: getattr(index, step.name)(**step.keywords),
        lambda _: server.post(f"/api/{step.name}", [step.keywords]),
        lambda _: meter.python("-m", "kakite", step.name, index.path, *step.words),
    )
    times = []
    for way in ways:
        first = meter.typical(way, range(1))
        times.append(meter.typical(way, range(3)) if first < _AGAIN else first)
    row(f"`{step.name}`{label}", *(f"{each:.3f}" for each in times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("queries", type=Path)
    options = parser.parse_args()
    *texts, last = (
        each.text for each in itertools.islice(kakite.read_queries(options.queries), 500)
    )
    header("seconds", "Python", "HTTP", "command")
    with (
        tempfile.TemporaryDirectory() as scratch,
        kakite.open(options.index) as index,
        serving(options.index) as server,
    ):
        a, b = (each.author for each in index.authors()[:2])
        file, other = Path(scratch, "text.txt"), Path(scratch, "other.txt")
        other.write_text(last, "utf-8")
        for text in (texts[0], "\n".join(texts)[:_LONG]):
            file.write_text(text, "utf-8")
            for step in _about_texts(text, file, other, a):
                _time(index, server, step, f", {len(text):,}")
        _time(index, server, Step("contrast", [a, b], {"a": a, "b": b}), "")
        _time(index, server, Step("contrast", [a], {"a": a}), ", against everybody")
        _time(index, server, Step("link", [], {}), "")
    if server.errors:
        raise SystemExit(server.errors[0])


if __name__ == "__main__":
    main()
