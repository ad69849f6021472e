"""One LMDB file: bytes under keys, shared by a whole process, in a map that grows."""

import os
import struct
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import lmdb
from xxhash import xxh3_64_intdigest

from index.errors import StorageError
from index.storage.damage import Damage, unwritable, writing_to
from index.storage.values import Bytes

Read = Callable[[bytes], Bytes | None]

DATA = "data.mdb"
FILES = (DATA, "lock.mdb")

# Room in the map beyond the data, to be tried in turn. Address space is free, except under
# `ulimit -v` and on Windows, where the file is as long as its map.
HEADROOM = (2**26,) if sys.platform == "win32" else (2**36, 2**26)
PATIENCE = 60  # seconds that a map waits for other threads' snapshots before it can grow

# A meta page of LMDB 0.9 on 64 bits, of which we read: page size, last page, commit number.
_META = struct.Struct("=40xI92xQQ")


class Seal(NamedTuple):
    """What a file looked like after a commit. LMDB itself notices no damage to these."""

    commit: int
    size: int
    page_size: int
    meta: int


class Database:
    """Get one from `hold` and `release` it: LMDB forbids opening a file twice in a process."""

    _open: dict[tuple[int, int], "Database"] = {}  # noqa: RUF012
    _registry = threading.RLock()

    def __init__(self, path: Path, seal: Seal | None) -> None:
        self.path = path
        self._durable = seal is not None  # a file under construction is synced once, at its end
        self._holders = 0
        self._readers: Counter[int] = Counter()
        self._growing = False
        self._turn = threading.Condition()
        self._env = self._map(self._check_meta(seal) if seal else 0)
        self._identity = self._identify(path, None)

    @classmethod
    def hold(cls, path: Path, seal: Seal | None) -> "Database":
        """The file in the folder `path`; without a seal, a new one."""
        with cls._registry:
            database = cls._open.get(cls._identify(path, seal)) if seal else None
            database = database or cls(path, seal)
            cls._open[database._identity] = database
            return database.hold_again()

    def hold_again(self) -> "Database":
        with self._registry:
            self._holders += 1
            return self

    def release(self) -> None:
        with self._registry:
            self._holders -= 1
            if not self._holders:
                del self._open[self._identity]
                self._env.close()

    @contextmanager
    def reading(self, seal: Seal | None = None) -> Iterator[tuple[int, Read]]:
        """The newest commit's number, and a function that gives its values without a copy."""
        thread = threading.get_ident()
        with self._turn:
            self._turn.wait_for(lambda: not self._growing or thread in self._readers)
            transaction = self._begin()
            self._readers[thread] += 1

        def read(key: bytes) -> Bytes | None:
            try:
                return transaction.get(key)
            except (lmdb.Error, OverflowError) as error:
                raise Damage(self.path / DATA, str(error)) from error

        try:
            if seal and transaction.id() < seal.commit:
                raise Damage(self.path / DATA, "its last change is lost")
            yield transaction.id(), read
        finally:
            with self._turn:
                transaction.abort()
                self._readers[thread] -= 1
                if not self._readers[thread]:
                    del self._readers[thread]
                    self._turn.notify_all()

    def write(self, changes: Mapping[bytes, bytes | None]) -> int:
        """Commit all the changes or none (None deletes), and give the newest commit's number."""
        room = sum(len(value or b"") for value in changes.values())
        while True:
            try:
                self._env.reader_check()  # killed readers would keep old pages from reuse
                with self._env.begin(write=True) as transaction:
                    for key in sorted(changes):
                        if (value := changes[key]) is None:
                            transaction.delete(key)
                        else:
                            transaction.put(key, value)
                return self._env.info()["last_txnid"]
            except (lmdb.MapFullError, lmdb.MapResizedError):
                with self._turn:
                    self._grow(room)
                room *= 2
            except (lmdb.CorruptedError, lmdb.PageNotFoundError, lmdb.BadTxnError) as error:
                raise Damage(self.path / DATA, str(error)) from error
            except lmdb.Error as error:
                raise unwritable(self.path, getattr(error, "code", None), error) from error

    def seal(self) -> Seal:
        """Put everything on the disk, and describe the file as it is now."""
        with writing_to(self.path), self._turn:
            try:
                if not self._durable:
                    self._env.sync(True)
            except lmdb.Error as error:
                raise unwritable(self.path, getattr(error, "code", None), error) from error
            commit, page_size = self._env.info()["last_txnid"], self._env.stat()["psize"]
            meta = self._metas(page_size)[commit % 2]
            # Pages that were freed by the commit that took them are never written.
            size = min((self.path / DATA).stat().st_size, self._used())
        return Seal(commit, size, page_size, xxh3_64_intdigest(meta))

    @staticmethod
    def _identify(path: Path, seal: Seal | None) -> tuple[int, int]:
        try:
            status = (path / DATA).stat()
        except OSError as error:
            raise Damage(path / DATA, str(error.strerror)) from error
        if seal and status.st_size < seal.size:  # to read past the end is SIGBUS
            raise Damage(path / DATA, f"{status.st_size:,} of {seal.size:,} bytes are left")
        return status.st_dev, status.st_ino

    def _metas(self, page_size: int) -> tuple[bytes, bytes]:
        with (self.path / DATA).open("rb") as file:
            start = file.read(page_size + _META.size)
        return start[: _META.size], start[page_size:]

    def _check_meta(self, seal: Seal) -> int:
        """The bytes in use, from meta pages that LMDB may be trusted with."""
        try:
            metas = self._metas(seal.page_size)
        except OSError as error:
            raise StorageError(
                f"cannot read {self.path / DATA} ({error.strerror}). Check its permissions."
            ) from error
        sizes, last_pages, commits = zip(*map(_META.unpack, metas), strict=True)
        slot = seal.commit % 2
        intact = commits[slot] > seal.commit or xxh3_64_intdigest(metas[slot]) == seal.meta
        if not intact or set(sizes) != {seal.page_size}:
            raise Damage(self.path / DATA, "its header was overwritten")
        return int(last_pages[commits.index(max(commits))] + 1) * seal.page_size

    def _used(self) -> int:
        return (self._env.info()["last_pgno"] + 1) * self._env.stat()["psize"]

    def _map(self, size: int) -> lmdb.Environment:
        paths = [self.path, *(self.path / name for name in FILES)]
        writable = all(os.access(path, os.W_OK) for path in paths if path.exists())
        for headroom in HEADROOM:
            try:
                return lmdb.open(
                    str(self.path),
                    map_size=(size // headroom + 2) * headroom,
                    readonly=not writable,
                    lock=writable,
                    create=False,
                    sync=self._durable,
                    mode=0o666,
                    max_readers=1022,
                    lib_version=0,
                )
            except (lmdb.Error, OverflowError) as error:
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

    def _begin(self) -> "lmdb.Transaction[memoryview]":
        for _ in range(8):
            try:
                return self._env.begin(buffers=True)
            except lmdb.MapResizedError:
                self._grow(0)
            except lmdb.ReadersFullError as error:
                if not self._env.reader_check():
                    raise StorageError(
                        f"{self.path.parent} has too many readers at once. Try again later."
                    ) from error
            except lmdb.Error as error:
                raise Damage(self.path / DATA, str(error)) from error
        raise Damage(self.path / DATA, "its header gives no usable size")

    def _grow(self, room: int) -> None:
        """Map the file anew. That would pull values from under snapshots, so wait for them."""
        busy = StorageError(
            f"{self.path.parent} has grown, and this program still holds an earlier state of it "
            "open. Finish the running queries and try again."
        )
        if threading.get_ident() in self._readers:
            raise busy
        self._turn.wait_for(lambda: not self._growing)
        self._growing = True
        try:
            if not self._turn.wait_for(lambda: not self._readers, PATIENCE):
                raise busy
            used = self._used()
            self._env.close()
            try:
                self._env = self._map(used + room)
            except StorageError:
                self._env = self._map(used)
                raise
        finally:
            self._growing = False
            self._turn.notify_all()
