"""Many threads may use a memory map; one at a time may replace it, when no other is using it."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Users:
    def __init__(self) -> None:
        self._threads: Counter[int] = Counter()
        self._wanted = False
        self._condition = threading.Condition()

    @property
    def none(self) -> bool:
        return not self._threads

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Keep the map as it is. Newcomers queue behind a thread that wants to be alone."""
        thread = threading.get_ident()
        with self._condition:
            self._condition.wait_for(lambda: not self._wanted or thread in self._threads)
            yield

    def enter(self) -> Callable[[], None]:
        """During a `turn`, become a user until the returned function is called."""
        thread = threading.get_ident()
        self._threads[thread] += 1

        def leave() -> None:
            with self._condition:
                self._threads[thread] -= 1
                if not self._threads[thread]:
                    del self._threads[thread]
                    self._condition.notify_all()

        return leave

    @contextmanager
    def alone(self, timeout: float) -> Iterator[bool]:
        """Wait for every user to leave, and give whether they did."""
        if threading.get_ident() in self._threads:
            yield False
            return
        with self.turn():
            self._wanted = True
            try:
                yield self._condition.wait_for(lambda: self.none, timeout)
            finally:
                self._wanted = False
                self._condition.notify_all()
