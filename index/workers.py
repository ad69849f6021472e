"""Work spread over this machine's cores."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, TypeVar

from kakite.index.errors import check_integer
from kakite.index.lazy import lazy
from kakite.index.locks import Lock
from kakite.index.progress import watcher

T = TypeVar("T")
R = TypeVar("R")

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
        from multiprocessing import parent_process

        count = 1 if parent_process() else min(Workers(self.jobs).count, _MOST_THREADS)
        with ThreadPoolExecutor(count) as threads:
            yield from threads.map(function, items)
