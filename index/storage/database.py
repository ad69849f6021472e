"""One LMDB file: bytes under keys, in a map that grows."""

import ctypes
import mmap
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from pathlib import Path

import lmdb

from kakite.index.errors import StorageError
from kakite.index.storage.damage import Damage, unwritable, writing_to
from kakite.index.storage.guards import Seal, check_header, make_seal, map_address, own_pages
from kakite.index.storage.readwritelock import ReadWriteLock
from kakite.index.storage.values import Bytes

Read = Callable[[bytes], Bytes | None]

DATA = "data.mdb"
LOCK = "lock.mdb"
FROZEN = "frozen"  # marks a file that never changes, and so is read without locks
LOCK_BYTES = 2**16  # about a thousand readers

# Room in the map beyond the data, to be tried in turn. Address space is free, except under
# `ulimit -v` and on Windows, where LMDB makes the file as long as its map.
HEADROOM = (0,) if sys.platform == "win32" else (2**36, 0)
PATIENCE = 5, 60  # seconds that a writer and a reader wait for other threads, to grow the map
LARGE = 2**31  # bytes past which reading ahead fetches more than queries will ever use
_FORESEEN = 2048  # values, in one snapshot
_PIECE = 2**17  # Linux cuts a longer request to its read-ahead window, which may be this short


class MapInUse(StorageError):
    """The map must grow, and a snapshot in this process keeps it as it is."""


class Database:
    """Get one from `pool.held`: LMDB forbids opening a file twice in a process."""

    def __init__(self, path: Path, seal: Seal | None) -> None:
        """The file in the folder `path`; without a seal, a new one."""
        self.path = path
        self.lock = ReadWriteLock()
        self._durable = seal is not None  # a file under construction is synced once, at its end
        self._frozen = self._durable and (path / FROZEN).exists()
        size = check_header(path / DATA, seal) if seal else 0
        self._scattered = size > LARGE or self._frozen  # shards are large together
        self._env = self._map(size)
        self._page_size = self._env.stat()["psize"]

    def close(self) -> None:
        self._env.close()

    @contextmanager
    def reading(self, seal: Seal | None = None) -> Iterator[tuple[int, "Values"]]:
        """The newest commit's number, and its values."""
        for _ in range(8):
            with self.lock.shared():
                if begun := self._begin():
                    try:
                        if seal and begun[0].id() < seal.commit:
                            raise Damage(self.path / DATA, "its last change is lost")
                        yield begun[0].id(), Values(self, begun)
                        return
                    finally:
                        while begun:
                            begun.pop().abort()
            self._grow(0, PATIENCE[1])
        raise Damage(self.path / DATA, "its header gives no usable size")

    def write(self, changes: Mapping[bytes, bytes | None]) -> int:
        """Commit all the changes or none (None deletes), and give the newest commit's number."""
        room = sum(len(value or b"") for value in changes.values())
        while True:
            try:
                with self.lock.shared():
                    room += self._used() // 8
                    self._env.reader_check()  # killed readers would keep old pages from reuse
                    with self._env.begin(write=True) as transaction:
                        for key in sorted(changes):
                            if (value := changes[key]) is None:
                                transaction.delete(key)
                            else:
                                transaction.put(key, value)
                    return self._env.info()["last_txnid"]
            except (lmdb.MapFullError, lmdb.MapResizedError):
                pass
            except (lmdb.CorruptedError, lmdb.PageNotFoundError, lmdb.BadTxnError) as error:
                raise Damage(self.path / DATA, str(error)) from error
            except lmdb.Error as error:
                raise unwritable(self.path, getattr(error, "code", None), error) from error
            self._grow(room, PATIENCE[0])
            room *= 2

    def seal(self) -> Seal:
        """Put everything on the disk, and describe the file as it is now."""
        with writing_to(self.path), self.lock.shared():
            try:
                if not self._durable:
                    self._env.sync(True)
            except lmdb.Error as error:
                raise unwritable(self.path, getattr(error, "code", None), error) from error
            return make_seal(self.path / DATA)

    def _used(self) -> int:
        return (self._env.info()["last_pgno"] + 1) * self._page_size

    def _map(self, size: int) -> lmdb.Environment:
        paths = [self.path, *(self.path / name for name in (DATA, LOCK))]
        allowed = all(os.access(path, os.W_OK) for path in paths if path.exists())
        writable = allowed and not self._frozen
        try:
            # LMDB would make its lock file sparse, and to write to that on a full disk is SIGBUS.
            if writable:
                with (self.path / LOCK).open("ab") as file:
                    file.write(bytes(max(0, LOCK_BYTES - file.tell())))
        except OSError as error:
            if not self._durable:
                raise unwritable(self.path, error.errno, error.strerror) from error
            writable = False
        # A map is never shorter than its file, which Windows would try to cut under its other
        # users. The last room is tried again, in case one of them has just lengthened it.
        for headroom in (0,) if self._frozen else (*HEADROOM, *HEADROOM[-1:] * 3):
            try:
                length = (self.path / DATA).stat().st_size if size else LOCK_BYTES
                wanted = max(length, -(-(size + headroom) // LOCK_BYTES) * LOCK_BYTES)
                return lmdb.open(
                    str(self.path),
                    map_size=wanted,
                    readonly=not writable,
                    lock=writable,
                    create=False,
                    sync=self._durable,
                    readahead=not self._scattered,
                    mode=0o666,
                    lib_version=0,
                )
            except (lmdb.Error, OverflowError, OSError) as error:
                failure = error
        if isinstance(failure, lmdb.MemoryError):
            raise StorageError(
                f"{self.path / DATA} needs {size // 2**20:,} MB of address space, which this "
                "process does not have. Raise its limit (`ulimit -v`)."
            ) from failure
        if isinstance(failure, lmdb.InvalidError | lmdb.VersionMismatchError | lmdb.CorruptedError):
            raise Damage(self.path / DATA, str(failure)) from failure
        raise StorageError(
            f"cannot open the index ({failure}). Check that it is on a local disk with free space."
        ) from failure

    def _begin(self) -> "list[lmdb.Transaction[memoryview]]":
        """A new transaction, or none if another process has outgrown this map."""
        while True:
            try:
                return [self._env.begin(buffers=True)]
            except lmdb.MapResizedError:
                return []
            except lmdb.ReadersFullError as error:
                if not self._env.reader_check():
                    raise StorageError(
                        f"{self.path.parent} has too many readers at once. Try again later."
                    ) from error
            except lmdb.Error as error:
                raise Damage(self.path / DATA, str(error)) from error

    def _grow(self, room: int, patience: float) -> None:
        """Map the file anew. That would pull values from under snapshots, so wait for them."""
        with self.lock.exclusive(patience) as alone:
            if not alone:
                raise MapInUse(
                    f"{self.path.parent} has grown, and this program still holds an earlier state "
                    "of it open. Finish the running queries and try again."
                )
            used = self._used()
            self._env.close()
            try:
                self._env = self._map(used + room)
            except StorageError:
                self._env = self._map(used)
                raise


class Values:
    """One commit's values, which `get` gives without a copy."""

    def __init__(self, database: Database, begun: "list[lmdb.Transaction[memoryview]]") -> None:
        self._database, self._begun, self._end = database, begun, database._used()
        self._foreseen: dict[bytes, lmdb.Cursor[memoryview] | None] = {}

    def get(self, key: bytes) -> Bytes | None:
        if not self._begun:
            raise RuntimeError("this snapshot has ended")
        try:
            cursor = self._foreseen.get(key) or self._find(key)
            return None if cursor is None else cursor.value()
        except (lmdb.Error, OverflowError) as error:
            self._renew()
            raise Damage(self._database.path / DATA, str(error)) from error

    def foresee(self, keys: Iterable[bytes]) -> None:
        """In a large file, ask the disk for all these values at once, and not one by one."""
        if self._database._scattered and self._begun:
            try:
                for key in islice(keys, max(_FORESEEN - len(self._foreseen), 0)):
                    if key not in self._foreseen:
                        self._foreseen[key] = self._find(key)
            except (lmdb.Error, OverflowError):  # `get` reports it
                self._renew()

    def _find(self, key: bytes) -> "lmdb.Cursor[memoryview] | None":
        cursor, page_size = self._begun[-1].cursor(), self._database._page_size
        if not cursor.set_key(key):
            return None
        first, last = own_pages(cursor.key(), page_size)
        if last > self._end:  # the binding would touch them all
            return None
        if self._database._scattered and last:
            base = map_address(cursor.key(), page_size)
            for at in range(first, last, _PIECE):
                _fetch()(base + at, min(_PIECE, last - at))
        return cursor

    def _renew(self) -> None:
        """A bad page spoils its transaction, and sound records would then seem damaged too.

        The first transaction keeps this state's pages; checksums refuse any newer value.
        """
        self._foreseen.clear()
        with suppress(lmdb.Error):
            new = self._database._env.begin(buffers=True)
            self._begun[1:], spoilt = [new], self._begun[1:]
            for transaction in spoilt:
                transaction.abort()


@cache
def _fetch() -> Callable[[int, int], object]:
    """Asks for mapped bytes in one read of the disk, where each page would take its own."""
    if sys.platform == "win32":
        return lambda address, size: None  # Windows reads a few pages at each fault
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    return lambda address, size: madvise(address, size, mmap.MADV_WILLNEED)
