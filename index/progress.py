"""Progress bars, on standard error and only on a terminal."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """The same items, with a bar that appears once the work has taken a second."""
    if sys.stderr is None or not sys.stderr.isatty():
        return items
    from multiprocessing import current_process

    from tqdm import tqdm

    if current_process().name != "MainProcess":
        return items  # a worker shares its parent's terminal
    bar: Iterable[T] = tqdm(items, desc=label, total=total, delay=1, leave=False, unit="")
    return bar
