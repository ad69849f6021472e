"""Work spread over this machine's cores, or over any other executor."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from queue import SimpleQueue
from typing import TypeVar

from index.errors import Error

T = TypeVar("T")
R = TypeVar("R")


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
        from index.processes import Process

        idle: SimpleQueue[Process[T, R]] = SimpleQueue()

        def call(item: T) -> R:
            process = idle.get()
            try:
                return process(item)
            finally:
                idle.put(process)

        with ExitStack() as stack:
            threads = ThreadPoolExecutor(self.count)
            stack.callback(threads.shutdown, cancel_futures=True)
            for _ in range(self.count):
                idle.put(stack.enter_context(Process(function)))
            yield from ordered(threads, call, items, ahead=3 * self.count)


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
