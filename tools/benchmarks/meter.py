"""Seconds, private memory and disk."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TypeVar

import psutil

T = TypeVar("T")


@dataclass
class Cost:
    """`gigabytes` is the peak of private memory over all processes; mapped files do not count."""

    seconds: float = 0
    gigabytes: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.gigabytes:.2f} GB"


@contextmanager
def measured() -> Iterator[Cost]:
    """What the block costs, beyond the memory that was in use before it."""
    cost, done, before = Cost(), threading.Event(), _private()

    def watch() -> None:
        while not done.wait(0.1):
            cost.gigabytes = max(cost.gigabytes, (_private() - before) / 1e9)

    watcher, start = threading.Thread(target=watch), time.perf_counter()
    watcher.start()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - start
        done.set()
        watcher.join()


def command(*arguments: object) -> Cost:
    """A Kakite command, from a cold start."""
    with measured() as cost:
        python("-m", "kakite", *arguments)
    return cost


def python(*arguments: object) -> None:
    words = [sys.executable, *map(str, arguments)]
    if (ran := subprocess.run(words, capture_output=True, encoding="utf-8")).returncode:
        sys.exit(f"{' '.join(words)} failed:\n{ran.stderr}")


def seconds(work: Callable[[T], object], items: Iterable[T]) -> list[float]:
    times = []
    for item in items:
        start = time.perf_counter()
        work(item)
        times.append(time.perf_counter() - start)
    return times


def typical(work: Callable[[T], object], items: Iterable[T]) -> float:
    """The median, in seconds."""
    return median(seconds(work, items))


def disk(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _private() -> int:
    total, this = 0, psutil.Process()
    for process in (this, *this.children(recursive=True)):
        with suppress(psutil.Error):
            memory = process.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total
