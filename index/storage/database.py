"""One LMDB file: bytes under keys, in a map that grows."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import lmdb

from kakite.index.errors import StorageError
from kakite.index.storage.damage import Damage, unwritable, writing_to
from kakite.index.storage.guards import Seal, check_header, make_seal, map_address, own_pages
from kakite.index.storage.read_ahead import PIECE, ReadAhead, fetch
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
_FORESEEN = 2048  # values at a time


class MapInUse(StorageError):
    """The map must grow, and a snapshot in this process keeps it as it is."""


class Values(NamedTuple):
    """One commit's. `get` gives a value without a copy, and `foresee` says which will be wanted."""

    get: Read
    foresee: Callable[[Iterable[bytes]], None]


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
        self._read_ahead = ReadAhead()
        self._env = self._map(size)
        self._page_size = self._env.stat()["psize"]

    def close(self) -> None:
        self._env.close()

    @contextmanager
    def reading(self, seal: Seal | None = None) -> Iterator[tuple[int, Values]]:
        """The newest commit's number, and its values."""
        foreseen: set[bytes] = set()
        for _ in range(8):
            with self.lock.shared():
                if begun := self._begin():
                    try:
                        if seal and begun[0].id() < seal.commit:
                            raise Damage(self.path / DATA, "its last change is lost")
                        get = partial(self._get, begun, self._used(), foreseen)
                        yield begun[0].id(), Values(get, partial(self._foresee, foreseen))
                        return
                    finally:
                        while begun:
                            begun.pop().abort()
            self._grow(0, PATIENCE[1])
        raise Damage(self.path / DATA, "its header gives no usable size")

    def _foresee(self, foreseen: set[bytes], keys: Iterable[bytes]) -> None:
        if self._scattered:
            new = [key for key in islice(keys, _FORESEEN) if key not in foreseen]
            if self._read_ahead(self.path / DATA, new):
                foreseen.update(new)

    def _get(
        self,
        begun: "list[lmdb.Transaction[memoryview]]",
        end: int,
        foreseen: set[bytes],
        key: bytes,
    ) -> Bytes | None:
        if not begun:
            raise RuntimeError("this snapshot has ended")
        try:
            cursor = begun[-1].cursor()
            if not cursor.set_key(key):
                return None
            first, last = own_pages(cursor.key(), self._page_size)
            if last > end:  # the binding would touch them all
                return None
            if self._scattered and last and (key not in foreseen or last - first > PIECE):
                base = map_address(cursor.key(), self._page_size)
                fetch(base + first, base + last)
            return cursor.value()
        except (lmdb.Error, OverflowError) as error:
            # A bad page spoils its transaction, and sound records would then seem damaged too.
            # The first transaction keeps this state's pages; checksums refuse any newer value.
            with suppress(lmdb.Error):
                begun[1:], spoilt = [self._env.begin(buffers=True)], begun[1:]
                for transaction in spoilt:
                    transaction.abort()
            raise Damage(self.path / DATA, str(error)) from error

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
