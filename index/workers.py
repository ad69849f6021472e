"""Work spread over this machine's cores."""

import functools
import itertools
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from kakite.index.errors import check_integer
from kakite.index.lazy import lazy
from kakite.index.locks import Lock
from kakite.index.progress import watcher

T = TypeVar("T")
R = TypeVar("R")
S = TypeVar("S")

_MOST_JOBS = 1024
_MOST_THREADS = 4  # more would mostly wait for the interpreter, each with its own memory


class _OneThread:
    """Calls with BLAS on one thread, as in a worker: more would change a result's last bits.

    The limit is the whole process's: of calls that overlap, the last lifts it.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._calls = 0
        self._limit = ExitStack()

    def call(self, function: Callable[[T], R], item: T) -> R:
        with self._lock:
            if not self._calls:
                self._limit.enter_context(self._libraries.limit(limits=1, user_api="blas"))
            self._calls += 1
        try:
            return function(item)
        finally:
            with self._lock:
                self._calls -= 1
                if not self._calls:
                    self._limit.close()

    @lazy
    def _libraries(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()


_ONE_THREAD = _OneThread()


@dataclass(frozen=True)
class Workers:
    """`jobs` processes; None means one for each core."""

    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None:
            check_integer("jobs", self.jobs, 1, _MOST_JOBS)

    @property
    def count(self) -> int:
        if self.jobs is not None:
            return int(self.jobs)
        import loky

        return int(loky.cpu_count())

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Results in order, reading only a few items ahead. A single item runs in this process.

        `function` is sent to each process once, so it may carry a model and keep caches.
        """
        items = iter(items)
        first = list(itertools.islice(items, 2))
        items = itertools.chain(first, items)
        if len(first) < 2 or self.count == 1:
            return map(functools.partial(_ONE_THREAD.call, function), items)
        from kakite.index.processes import pooled

        return pooled(function, items, self.count)

    @staticmethod
    def apart(function: Callable[[T], R], item: T) -> R:
        """One call in a process of its own, which leaves this one's interpreter lock free."""
        from kakite.index.processes import pooled

        (result,) = pooled(function, [item], 1, watcher.get())
        return result

    def in_threads(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """For work that releases the interpreter, such as NumPy's. A worker process uses one."""
        count = 1 if _in_worker() else min(Workers(self.jobs).count, _MOST_THREADS)
        with ThreadPoolExecutor(count) as threads:
            yield from threads.map(function, items)


def with_a_helper(first: Callable[[T], S], then: Callable[[S], R], items: Sequence[T]) -> list[R]:
    """`then(first(item))` for each, where `first` releases the interpreter.

    This thread and another take items as they are free, so one's `then` overlaps the other's
    `first`. A worker process has no core to spare: it does each step for all, for the cache's sake.
    """
    if len(items) < 2 or _in_worker():
        return list(map(then, list(map(first, items))))
    waiting, done = iter(range(len(items))), {}

    def work() -> None:
        for place in waiting:
            done[place] = then(first(items[place]))

    def assist() -> None:
        with suppress(Exception):  # what fails here is done again below, and raises there
            work()

    helper = threading.Thread(target=assist, name="kakite-helper")
    with suppress(RuntimeError):  # no thread starts while the interpreter shuts down
        helper.start()
    try:
        work()
    finally:
        list(waiting)  # after an error or Ctrl-C, the helper stops too
        if helper.ident:
            helper.join()
    return [done[n] if n in done else then(first(item)) for n, item in enumerate(items)]


def _in_worker() -> bool:
    """A process that has not imported `multiprocessing` was not started by it."""
    module = sys.modules.get("multiprocessing")
    return module is not None and module.parent_process() is not None
