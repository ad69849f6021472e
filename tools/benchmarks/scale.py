"""Queries in a large index against those in a small one, in one run on Linux.

Each INDEX was built from the known.jsonl of its CROWD. The queries are asked with the index's files
out of the page cache, and then again.
"""

import argparse
import os
from pathlib import Path

import kakite
from tools.benchmarks import meter
from tools.benchmarks.speed import LENGTHS
from tools.benchmarks.tasks import header, row


def _evict(folder: Path) -> None:
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _cold_and_warm(crowd: Path, path: Path, length: int) -> list[float]:
    texts = [each.text for each in kakite.read_queries(crowd / f"queries-{length}.jsonl")]
    with kakite.open(path) as index:
        for text in texts:  # so that both indexes meet a process that has seen these words
            index.query(text)
    _evict(path)
    with kakite.open(path) as index:
        return [meter.typical(index.query, texts) for _ in range(2)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for size in ("small", "large"):
        parser.add_argument(size, type=Path, nargs=2, help="CROWD INDEX")
    options = parser.parse_args()
    header("query", "page cache", "small, ms", "large, ms", "ratio")
    for length in LENGTHS:
        found = (
            _cold_and_warm(crowd, path, length) for crowd, path in (options.small, options.large)
        )
        for cache, small, large in zip(("cold", "warm"), *found, strict=True):
            row(f"{length:,}", cache, f"{1000 * small:.1f}", f"{1000 * large:.1f}", large / small)


if __name__ == "__main__":
    main()
