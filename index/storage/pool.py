"""The LMDB files that this process has open: each once, and no more than it has descriptors for."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kakite.index.storage.damage import Damage
from kakite.index.storage.database import DATA, Database
from kakite.index.storage.guards import Seal
from kakite.index.storage.readwritelock import ReadWriteLock

# Seconds that an idle file stays open. On Windows nobody can delete it meanwhile.
LINGER = 0.5 if sys.platform == "win32" else None

Identity = tuple[int, int]  # a file's device and inode


@dataclass
class _Open:
    database: Database
    folder: str = ""
    holders: int = 0
    keep: bool = False
    delete: bool = False
    used: float = 0


_open: dict[Identity, _Open] = {}  # the least recently used first
_lock = threading.RLock()  # the garbage collector may close a folder at any point
_closer: threading.Thread | None = None


def capacity() -> int:
    """How many files may be open at once. Windows sets no limit."""
    if sys.platform == "win32":
        return 4096
    return os.sysconf("SC_OPEN_MAX") % 2**31 // 2  # −1 stands for no limit


@contextmanager
def held(
    path: Path, seal: Seal | None, keep: bool = False, known: Identity | None = None
) -> Iterator[Database]:
    """The file in the folder `path`, or a new one if there is no seal.

    With `keep`, it stays mapped for the next use, until `close` or until others need its place.
    A `known` file is read for as long as anyone holds it, even if it has been deleted.
    """
    folder = f"{path}{os.sep}"
    with _lock:
        entry = _open.get(known) if known else None
        if not (entry and entry.holders and entry.folder == folder):
            known = identify(path, seal) if seal else None
        if not (known and (entry := _open.pop(known, None))):
            _make_room()
            entry = _Open(Database(path, seal))
            known = identify(path, seal)
        entry.holders += 1
        _open[known] = entry
        entry.database.path, entry.folder = path, folder
        entry.keep = (entry.keep or keep) and not entry.delete
    try:
        yield entry.database
    finally:
        with _lock:
            entry.holders, entry.used = entry.holders - 1, time.monotonic()
            if not entry.keep:
                _close(known)
        if entry.keep and LINGER:
            _close_later(LINGER)


def close(folder: Path, delete: bool = False) -> bool:
    """Close the files under a folder as their snapshots end, and say whether any is in use."""
    with _lock:
        start = f"{folder}{os.sep}"
        under = [(key, each) for key, each in list(_open.items()) if each.folder.startswith(start)]
        for key, each in under:
            each.keep, each.delete = False, each.delete or delete
            _close(key)
        return any(each.holders for _, each in under)


def delete(folder: Path) -> bool:
    """Delete a folder, and say whether that is done or will be when this process stops reading."""
    reading = close(folder, delete=True)
    shutil.rmtree(folder, ignore_errors=True)
    return reading or not folder.exists()


def identify(path: Path, seal: Seal | None) -> Identity:
    try:
        status = os.stat(f"{path}{os.sep}{DATA}")  # noqa: PTH116, as a new Path is slow
    except OSError as error:
        raise Damage(path / DATA, str(error.strerror)) from error
    if seal and status.st_size < seal.size:  # to read past the end is SIGBUS
        raise Damage(path / DATA, f"{status.st_size:,} of {seal.size:,} bytes are left")
    return status.st_dev, status.st_ino


def _make_room() -> None:
    idle = [key for key, each in list(_open.items()) if not each.holders]
    for key in idle[: max(0, len(_open) + 1 - capacity())]:
        _close(key)


def _close(identity: Identity) -> None:
    """Unless it is in use."""
    if (entry := _open.get(identity)) and not entry.holders and _open.pop(identity, None):
        entry.database.close()
        if entry.delete:
            shutil.rmtree(entry.folder, ignore_errors=True)


def _close_later(seconds: float) -> None:
    global _closer

    def close_idle() -> None:
        global _closer
        while True:
            time.sleep(seconds / 2)
            with _lock:
                for key, entry in list(_open.items()):
                    if entry.used + seconds < time.monotonic():
                        _close(key)
                if not _open:
                    _closer = None
                    return

    with _lock:
        if _closer is not None:
            return
        _closer = closer = threading.Thread(target=close_idle, name="kakite-closer", daemon=True)
    closer.start()  # it waits for the thread, in which the garbage collector may want the lock


def _before_fork() -> None:
    """A child opens the idle files for itself."""
    _lock.acquire()
    for key in list(_open):
        _close(key)


def _in_child() -> None:
    """It shares the others, and never closes them: that would end its parent's snapshots."""
    global _lock, _closer
    _lock, _closer = threading.RLock(), None
    for entry in _open.values():
        entry.holders += 1
        entry.database.lock = ReadWriteLock(pinned=True)


if sys.platform != "win32":
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=lambda: _lock.release(),
        after_in_child=_in_child,
    )
