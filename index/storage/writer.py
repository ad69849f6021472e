"""The one process that may change an index, and how it publishes and tidies."""

import os
import platform
import secrets
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kakite.index.errors import Error, StorageError
from kakite.index.storage import pool
from kakite.index.storage.damage import Damage, writing_to
from kakite.index.storage.database import DATA, FROZEN, Database, MapInUse
from kakite.index.storage.guards import make_seal, restored_header
from kakite.index.storage.joined import listed
from kakite.index.storage.manifest import FORMAT_VERSION, Manifest
from kakite.index.storage.pointer import (
    DRAFT,
    GENERATION,
    SHARD_NAME,
    SHARDS,
    UNFINISHED,
    UNPUBLISHED,
    Pointer,
    holds_index,
    no_index,
    read_pointer,
    sync_folder,
    write_pointer,
)
from kakite.index.storage.snapshot import Transaction

LOCK = "kakite-writer.lock"
HOLDER = "kakite-writer.txt"
COMMITTING = "committing"  # in a generation, while LMDB's own writer's lock is held
RELEASE = 5 if sys.platform == "win32" else 0  # seconds for other programs to let go of a file
_HARMLESS = {LOCK, HOLDER, DRAFT, UNFINISHED, SHARDS, ".DS_Store", "desktop.ini", "Thumbs.db"}


class Writer:
    """Get one from `Folder.writing`. Leaving either block by an exception changes nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._changed = self._erased = False

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """One change to the current generation. It waits in memory until it is committed."""
        pointer = read_pointer(self.path)
        with _opened(self.path, pointer) as (database, manifest):
            change = Transaction(database, manifest, streaming=False)
            change.require_current()
            yield change
            if change._edits:
                if not _commit_in_place(change, database.path, pointer):
                    with self.generation() as new:
                        new.copy(change)
                self._changed = True
        self._tidy()

    @contextmanager
    def generation(self, frozen: bool = False, erase: bool = False) -> Iterator[Transaction]:
        """A new, empty generation, which becomes the index when the block ends.

        A `frozen` one takes no transaction later, and so can be read over a network. With
        `erase`, it is an error if what it replaces cannot be deleted.
        """
        path = self.path / f"generation-{secrets.token_hex(8)}"
        try:
            with writing_to(self.path):
                if not holds_index(self.path):
                    (self.path / UNFINISHED).touch()
                path.mkdir()
                if frozen:
                    (path / FROZEN).touch()
            with pool.held(path, None) as database:
                transaction = Transaction(database, Manifest(path), streaming=True)
                yield transaction
                transaction._commit()
                seal = database.seal()
            with writing_to(path):
                os.truncate(path / DATA, seal.size)  # Windows made it as long as its map
        except BaseException:
            pool.delete(path)
            raise
        sync_folder(path)
        write_pointer(self.path, Pointer(path.name, seal, FORMAT_VERSION))
        self._changed, self._erased = True, self._erased or erase
        self._tidy()

    def _finish(self) -> None:
        """After a change, nothing stays that the index does not list."""
        deadline = time.monotonic() + RELEASE
        while self._changed and (left := sweep(self.path)):
            if time.monotonic() < deadline:
                time.sleep(0.1)
            elif self._erased:
                raise StorageError(
                    f"the change is made, but its old text is still in {left[0]}, which another "
                    "program has open. Close that program, and run `kakite check --repair`."
                )
            else:
                return

    def _tidy(self) -> None:
        """Seal the newest commit and delete what it does not need. What resists goes next time."""
        with suppress(StorageError, OSError):
            if not holds_index(self.path):
                self._delete_generations(but=None)
                if any(GENERATION.fullmatch(path.name) for path in self.path.iterdir()):
                    return
            else:
                # A damaged index raises here, and keeps whatever may help to rescue it.
                pointer = read_pointer(self.path)
                with _opened(self.path, pointer) as (database, manifest):
                    if manifest.commit != pointer.seal.commit:
                        write_pointer(self.path, pointer._replace(seal=database.seal()))
                self._delete_generations(but=pointer.generation)
                needed = {name for name, _ in manifest.files.values()}
                for path in manifest.path.glob("*.bin"):
                    if path.name not in needed:
                        path.unlink()
            for name in (DRAFT, UNFINISHED):
                (self.path / name).unlink(missing_ok=True)

    def _delete_generations(self, but: str | None) -> None:
        for path in self.path.iterdir():
            if GENERATION.fullmatch(path.name) and path.name != but:
                sync_folder(self.path)  # the pointer must be safe before what it replaced goes
                pool.delete(path)


@contextmanager
def writing(path: Path, *, create: bool, force: bool, timeout: float) -> Iterator[Writer]:
    _check_target(path, create, force)
    made = [folder for folder in (path, *path.parents) if not folder.exists()]
    try:
        with _locked(path, timeout):
            _check_target(path, create, force)  # the last holder may have changed it
            writer = Writer(path)
            writer._tidy()
            try:
                yield writer
            finally:
                writer._tidy()
            writer._finish()
    finally:
        with suppress(OSError):
            for folder in made:
                folder.rmdir()  # only if it is empty


def leftovers(index: Path) -> list[Path]:
    """The generations, shards and drafts that an index does not list. They may hold its texts."""
    needed = set()
    if holds_index(index):
        pointer = read_pointer(index)
        with _opened(index, pointer) as (database, manifest):
            needed = {pointer.generation, *listed(Transaction(database, manifest, streaming=False))}
    found = [path for path in index.glob("*") if GENERATION.fullmatch(path.name)]
    for name in (SHARD_NAME, UNPUBLISHED):  # and nothing that Kakite did not make
        found += [path for path in (index / SHARDS).glob("*") if name.fullmatch(path.name)]
    return sorted(path for path in found if path.name not in needed)


def sweep(index: Path, spare: Collection[str] = ()) -> list[Path]:
    """With the writer's lock, delete the leftovers, and give those that resist."""
    left = []
    with suppress(Error, OSError):  # a damaged index keeps whatever may help to rescue it
        left = [path for path in leftovers(index) if not (path.name in spare or pool.delete(path))]
        (index / SHARDS).rmdir()  # only if it is empty
    return left


def _commit_in_place(change: Transaction, generation: Path, pointer: Pointer) -> bool:
    """Unless the map cannot grow, or a writer was killed inside LMDB's lock.

    On macOS that lock then stays taken for as long as any program has the generation open.
    """
    if (mark := generation / COMMITTING).exists():
        return False
    try:
        with writing_to(generation):
            mark.touch()
        change._commit(pointer.seal)
    except MapInUse:
        return False
    finally:
        with suppress(OSError):
            mark.unlink()
    return True


def restore(path: Path, timeout: float) -> list[str]:
    """Make an index open again, and say what that took. The pointer and the database's header
    each hold what is needed to rewrite the other.
    """
    if not holds_index(path):
        raise no_index(path)
    with _locked(path, timeout), writing_to(path):
        try:
            pointer = read_pointer(path)
        except Damage:
            found = [each for each in path.iterdir() if GENERATION.fullmatch(each.name)]
            if len(found) != 1 or not (found[0] / DATA).is_file():
                raise
            pointer = Pointer(found[0].name, make_seal(found[0] / DATA, again=True), FORMAT_VERSION)
            with _opened(path, pointer) as (_, manifest):
                write_pointer(path, pointer._replace(format=manifest.format))
            return ["rewrote the pointer"]
        data = path / pointer.generation / DATA
        try:
            with _opened(path, pointer):
                return []
        except Damage:
            if not data.is_file():
                raise
        with restored_header(data, pointer.seal), _opened(path, pointer):
            return [f"restored the length and the header of {DATA}"]


@contextmanager
def _opened(folder: Path, pointer: Pointer) -> Iterator[tuple[Database, Manifest]]:
    with pool.held(folder / pointer.generation, pointer.seal) as database:
        with database.reading(pointer.seal) as (commit, values):
            manifest = Manifest.read(folder / pointer.generation, commit, values.get)
        yield database, manifest


def _check_target(path: Path, create: bool, force: bool) -> None:
    if holds_index(path):
        if create and not force:
            raise Error(
                f"there is already an index at {path}. "
                "Add to it with `kakite add`, or replace it with --force."
            )
        try:
            read_pointer(path)
        except Damage:
            if not create:
                raise
    elif not create:
        raise no_index(path)
    elif path.exists() and not (path.is_dir() and all(map(_is_ours, path.iterdir()))):
        raise Error(
            f"{path} exists and is not an index, so it will not be replaced. "
            "Name a new or empty folder."
        )


def _is_ours(path: Path) -> bool:
    return path.name in _HARMLESS or bool(GENERATION.fullmatch(path.name))


@contextmanager
def _locked(path: Path, timeout: float) -> Iterator[None]:
    from filelock import FileLock, Timeout  # readers are spared the import

    lock = FileLock(path / LOCK)
    try:
        with writing_to(path):
            path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout, poll_interval=0.01)
            except Timeout as error:
                raise _busy(path) from error
        with _signed(path):
            yield
    finally:
        lock.release()


def _busy(path: Path) -> StorageError:
    holder = "another program"
    with suppress(OSError):
        holder = (path / HOLDER).read_text("utf-8", "replace") or holder
    return StorageError(f"{path} is being changed by {holder}. Try again when that has finished.")


@contextmanager
def _signed(path: Path) -> Iterator[None]:
    try:
        with suppress(OSError):
            since = time.strftime("%Y-%m-%d %H:%M:%S")
            holder = f"process {os.getpid()} on {platform.node()}, since {since}"
            (path / HOLDER).write_text(holder, "utf-8")
        yield
    finally:
        with suppress(OSError):
            (path / HOLDER).unlink(missing_ok=True)
            if not holds_index(path):
                (path / LOCK).unlink()
