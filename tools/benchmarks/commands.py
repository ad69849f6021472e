"""Every other command from a cold start, on an index that `speed` built, and on awkward corpora."""

import argparse
import itertools
import json
import tempfile
from collections.abc import Iterable
from pathlib import Path

import kakite
from tools.benchmarks import meter
from tools.benchmarks.tasks import header, row


def _table(path: Path, rows: Iterable[tuple[str, str]]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for author, text in rows:
            print(json.dumps({"author": author, "text": text}, ensure_ascii=False), file=file)
    return path


def _commands(index: Path, crowd: Path, scratch: Path, refit: bool) -> None:
    queries = crowd / "queries-2000.jsonl"
    texts = [each.text for each in kakite.read_queries(queries)]
    letter, novel = scratch / "letter.txt", scratch / "novel.txt"
    letter.write_text(texts[0], "utf-8")
    novel.write_text("".join(texts), "utf-8")
    batches = [_table(scratch / f"{n}.jsonl", [("", t) for t in texts] * n) for n in (5, 20)]
    newcomer = _table(scratch / "new.jsonl", [("newcomer", text) for text in texts[:5]])
    as_json: list[object] = ["--batch", batches[0], "--format", "json"]
    steps: dict[str, list[object]] = {
        "info": [],
        "list": [],
        "query, a novel of 400,000": [novel],
        "query, 1,000 on one core": ["--batch", batches[0], "--jobs", 1],
        "query, 1,000": ["--batch", batches[0]],
        "query, 1,000 as JSON on one core": [*as_json, "--jobs", 1],
        "query, 1,000 as JSON": as_json,
        "query, 4,000": ["--batch", batches[1]],
        "explain": [letter],
        "rolling, that novel": [novel],
        "map": [letter],
        "evaluate, 200 queries": [queries],
        "link": [],
        "add": [newcomer, "--no-refit"],
        "remove": ["newcomer"],
        "check": [],
    }
    if refit:
        steps["refit"] = []
    for label, arguments in steps.items():
        row(label, meter.command(label.split(",")[0], index, *arguments))


def _awkward(crowd: Path, scratch: Path) -> None:
    def texts(count: int) -> Iterable[str]:
        return (each.text for each in itertools.islice(kakite.read(crowd / "known.jsonl"), count))

    posts = (text[at : at + 50] for text in texts(100_000) for at in range(0, 500, 50))
    corpora = {
        "a million posts of 50, by 5,000": ((f"u{n % 5000}", t) for n, t in enumerate(posts)),
        "3,000 authors of 20 characters": ((f"u{n}", t[:20]) for n, t in enumerate(texts(3000))),
        "one author of 20 million, among ten": (
            (f"u{min(n // 20, 9)}", text) for n, text in enumerate(texts(40_180))
        ),
    }
    for label, rows in corpora.items():
        corpus = _table(scratch / "corpus.jsonl", rows)
        row(f"build, {label}", meter.command("build", scratch / "index", corpus, "--force"))
        row("and a query", meter.command("query", scratch / "index", scratch / "letter.txt"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crowd", type=Path)
    parser.add_argument("index", type=Path)
    parser.add_argument("--refit", action="store_true")
    parser.add_argument("--awkward", action="store_true")
    options = parser.parse_args()
    header("command", "cost")
    with tempfile.TemporaryDirectory() as scratch:
        _commands(options.index, options.crowd, Path(scratch), options.refit)
        if options.awkward:
            _awkward(options.crowd, Path(scratch))


if __name__ == "__main__":
    main()
