"""Work spread over this machine's cores, or over any other executor."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass
from typing import Any, TypeVar

from index.errors import Error, StorageError

T = TypeVar("T")
R = TypeVar("R")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_function: list[Callable[[Any], Any]] = []  # in a worker, what it runs


@dataclass(frozen=True)
class Workers:
    """`jobs` processes; None means one for each core."""

    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise Error(f"jobs must be at least 1, not {self.jobs}.")

    @property
    def count(self) -> int:
        if self.jobs is not None:
            return self.jobs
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
            return map(function, items)
        return self._pooled(function, items)

    @staticmethod
    def apart(function: Callable[[T], R], item: T) -> R:
        """One call in a process of its own, which leaves this one's interpreter lock free."""
        (result,) = Workers(1)._pooled(function, [item])
        return result

    def _pooled(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        import loky  # it neither forks nor runs the user's script again

        pool = loky.ProcessPoolExecutor(
            self.count, env=_ONE_THREAD, initializer=_begin, initargs=(os.getpid(), function)
        )
        try:
            yield from ordered(pool, _call, items, ahead=3 * self.count)
        except BrokenExecutor as error:
            raise StorageError(
                "a worker process died, perhaps for lack of memory. Nothing was changed. "
                "Try again with fewer --jobs."
            ) from error
        finally:
            pool.shutdown(kill_workers=True)


def ordered(
    executor: Executor, function: Callable[[T], R], items: Iterable[T], ahead: int
) -> Iterator[R]:
    """`executor.map` that keeps at most `ahead` items in flight."""
    pending: deque[Future[R]] = deque()
    for item in items:
        pending.append(executor.submit(function, item))
        if len(pending) >= ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _call(item: Any) -> Any:
    return _function[0](item)


def _begin(parent: int, function: Callable[[Any], Any]) -> None:
    """Keep the function, leave Ctrl-C to the parent, and do not outlive it when it is killed."""
    import signal
    import threading

    import psutil

    def watch() -> None:
        psutil.Process(parent).wait()
        os._exit(1)

    _function.append(function)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
