"""loky's process pool, which neither forks nor runs the user's script again."""

import multiprocessing.connection
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psutil
from loky import ProcessPoolExecutor
from loky.backend import get_context
from loky.backend.reduction import dumps

from kakite.index.errors import StorageError
from kakite.index.progress import Watcher, watching

T = TypeVar("T")
R = TypeVar("R")

_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # mapped files look like a leak, and restart the worker
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # on Linux, a heap of huge pages saves a twentieth
}
_AHEAD = 3  # items in flight for each process
_POLL = 0.1  # seconds; on Windows, Ctrl-C cannot end a wait that has no timeout
_worker: dict[str, Any] = {}  # in a worker: its function, and where its progress goes


def pooled(
    function: Callable[[T], R], items: Iterable[T], count: int, watcher: Watcher | None = None
) -> Iterator[R]:
    """Results in order, from `count` processes that end with the iterator."""
    context, code = get_context("loky"), bytes(dumps(function))
    # A large argument of the initializer would block here for good if a worker died as it started.
    functions, reports = context.Queue(), context.SimpleQueue()
    arguments = os.getpid(), functions, reports if watcher else None
    executor = ProcessPoolExecutor(
        count, context=context, initializer=_start, initargs=arguments, env=_ENVIRONMENT
    )

    processes: list[Any] = []

    def end_all_if_one_died() -> None:
        if multiprocessing.connection.wait([each.sentinel for each in processes], 0):
            for process in processes:
                process.terminate()

    def result(future: Future[R]) -> R:
        while True:
            done = wait([future], _POLL).done
            while watcher and not reports.empty():
                watcher(reports.get())
            if done:
                return future.result()
            end_all_if_one_died()

    try:
        with _interrupts_held():
            executor.submit(int)  # starts the processes
        # Whoever reads from a dead worker, or writes to one, waits for good unless the pipe ends.
        # So only the workers keep their ends open, and all are ended when one has died.
        processes += executor._processes.values()
        functions._ignore_epipe = True
        functions._reader.close()
        executor._call_queue._reader.close()
        executor._result_queue._writer.close()
        for _ in processes:
            functions.put(code)
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(executor.submit(_call, bytes(dumps(item))))
            if len(pending) >= _AHEAD * count:
                yield result(pending.popleft())
        while pending:
            yield result(pending.popleft())
    except BrokenExecutor as error:
        raise StorageError(
            "a worker process died, perhaps for lack of memory. Nothing was changed. "
            "Try again with fewer --jobs."
        ) from error
    finally:
        end_all_if_one_died()
        executor.shutdown(kill_workers=True)
        functions.close()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process started meanwhile inherits the hold, so Ctrl-C cannot break into its imports."""
    if sys.platform == "win32":
        from ctypes import windll

        windll.kernel32.SetConsoleCtrlHandler(None, True)
        try:
            yield
        finally:
            windll.kernel32.SetConsoleCtrlHandler(None, False)
    else:
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # to start it would end the hold
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(parent: int, functions: Any, reports: Any) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it when it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    _worker.update(code=functions.get(), watcher=reports and reports.put)


def _call(item: bytes) -> Any:
    """Unpickled here, an argument that raises does so in the caller instead of ending the pool."""
    if "function" not in _worker:
        _worker["function"] = pickle.loads(_worker["code"])
        del _worker["code"]
    with watching(_worker["watcher"]):
        return _worker["function"](pickle.loads(item))


def _end_with(parent: int) -> None:
    if sys.platform == "win32":
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    else:  # psutil would wait until somebody has collected its exit code
        while os.getppid() == parent:
            time.sleep(_POLL)
    os._exit(1)
