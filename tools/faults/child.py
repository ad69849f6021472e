"""A trial's own process, so that a signal or a hang is an outcome and not the end of the run."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

PATIENCE = 60  # seconds until a trial counts as hung

if sys.platform == "win32":
    _context = multiprocessing.get_context("spawn")
else:  # a trial then spends no time on imports
    _context = multiprocessing.get_context("forkserver")
    _context.set_forkserver_preload(
        ["tools.faults.scene", "kakite.api.index", "filelock", "psutil"]
    )


class Child:
    """Runs `function(say, *arguments)`. `hear` gives what it says, and at last what it returns."""

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._pipe, theirs = _context.Pipe(duplex=False)
        self.process = _context.Process(target=_main, args=(theirs, function, arguments))
        self.process.start()
        theirs.close()

    def hear(self, seconds: float = 0) -> Any:
        try:
            assert self._pipe.poll(PATIENCE + seconds), "it hangs"
            heard = self._pipe.recv()
        except (EOFError, BrokenPipeError):  # on Windows, `poll` raises the second
            self.process.join()
            raise ChildProcessError(f"it ended with status {self.process.exitcode}") from None
        assert not isinstance(heard, AssertionError), heard
        return heard

    def end(self) -> None:
        self.process.join(PATIENCE)
        assert self.process.exitcode is not None, "it does not end"

    def kill(self) -> None:
        self.process.kill()
        self.process.join()


@contextmanager
def started(function: Callable[..., object], *arguments: object) -> Iterator[Child]:
    child = Child(function, *arguments)
    try:
        yield child
    finally:
        child.kill()


def _main(pipe: Connection, function: Callable[..., object], arguments: tuple[object, ...]) -> None:
    try:
        result = function(pipe.send, *arguments)
    except Exception as error:
        result = AssertionError(f"{type(error).__name__}: {error}")
    pipe.send(result)
