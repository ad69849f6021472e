"""An index's folder: snapshots for any number of readers, and one writer at a time."""

import os
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from kakite.index.errors import Error, StorageError
from kakite.index.storage import pool
from kakite.index.storage.damage import Damage
from kakite.index.storage.database import DATA
from kakite.index.storage.guards import check_header, check_pages
from kakite.index.storage.joined import Joined, Shard, listed, place_of
from kakite.index.storage.manifest import FORMAT_VERSION, Manifest
from kakite.index.storage.pointer import Pointer, holds_index, read_pointer
from kakite.index.storage.schema import SHARD
from kakite.index.storage.snapshot import Fault, Snapshot, Survey, Transaction
from kakite.index.storage.writer import Writer, restore, writing

__all__ = ["FORMAT_VERSION", "Folder", "Snapshot", "Transaction", "Writer"]


class Folder:
    """Safe to share between threads. Nothing is opened until it is needed."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._manifest: Manifest | None = None  # of the last state that was read
        self._shards: tuple[str, list[Shard]] = "", []  # likewise
        weakref.finalize(self, pool.close, self.path).atexit = False

    @property
    def exists(self) -> bool:
        """Whether there is an index here, even a damaged one."""
        return holds_index(self.path)

    def close(self) -> None:
        """Let go of the files, once running snapshots end. A later snapshot opens them again."""
        self._manifest, self._shards = None, ("", [])
        pool.close(self.path)

    @contextmanager
    def snapshot(self, older: bool = False, joined: bool = False) -> Iterator[Snapshot]:
        """The newest state, which stays as it is whatever is written meanwhile.

        `older` admits an earlier format. Of a sharded index it is the root alone, unless `joined`.
        """
        pointer = read_pointer(self.path)
        while True:
            with ExitStack() as stack:
                try:
                    snapshot = self._open(pointer, stack)
                    if not older:
                        snapshot.require_current()
                    if joined and (shards := self._open_shards(snapshot, stack)):
                        snapshot = Joined(snapshot, shards)
                except Error:
                    tried, pointer = pointer, read_pointer(self.path)
                    if pointer == tried:
                        raise
                    continue  # a writer replaced the generation as we opened it
                yield snapshot
                return

    def writing(
        self, create: bool = False, force: bool = False, timeout: float = 30.0
    ) -> AbstractContextManager[Writer]:
        """Hold the writer's lock, after waiting up to `timeout` seconds for it.

        `create` starts a new index, and `force` lets it replace an old one.
        """
        return writing(self.path, create=create, force=force, timeout=timeout)

    def restore(self, timeout: float = 30.0) -> list[str]:
        """Mend the pointer or the database's header if need be, and say what was done."""
        self.close()
        return restore(self.path, timeout)

    def survey(self, snapshot: Snapshot) -> Survey:
        """Read every record and file of a snapshot, and check LMDB's own pages."""
        found, data = snapshot.survey(), self.path / snapshot.generation / DATA
        # A writer can change the file's header and length while they are being read.
        faults = self._page_faults(data) and self._page_faults(data)
        if faults and not snapshot.superseded():
            found.problems += [Fault("pages", fault) for fault in faults]
        return found

    def _page_faults(self, data: Path) -> list[str]:
        from lmdb.verify import VerifyError, verify

        try:
            check_header(data, seal := read_pointer(self.path).seal)
            check_pages(data, seal)
            return [f"{data}: {fault}" for fault in verify(str(data))]  # type: ignore[no-untyped-call]
        except Damage as error:
            return [error.problem]
        except (VerifyError, StorageError, OSError) as error:
            return [f"{data}: {error}"]

    def _open(self, pointer: Pointer, stack: ExitStack) -> Snapshot:
        index, manifest = self.path, self._manifest
        if manifest and manifest.path.name != pointer.generation:
            self.close()  # a replaced generation takes space for as long as it is mapped
            manifest = None
        path = manifest.path if manifest else index / pointer.generation
        database = stack.enter_context(pool.held(path, pointer.seal, keep=True))
        commit, values = stack.enter_context(database.reading(pointer.seal))
        if manifest is None or manifest.commit != commit:
            manifest = self._manifest = Manifest.read(path, commit, values.get)

        def superseded() -> bool:
            now = read_pointer(index)
            return now.generation != pointer.generation or now.seal.commit > commit

        return Snapshot(manifest, values.get, superseded, values.foresee)

    def _open_shards(self, root: Snapshot, stack: ExitStack) -> list[Shard]:
        """If there are descriptors enough, all stay open, so that a rebuild cannot take them."""
        state, shards = self._shards
        if state != root.state:
            shards = [Shard(place_of(self.path, name), root.superseded) for name in listed(root)]
            for shard in shards:
                if not shard.has(SHARD) or shard.load(SHARD)["name"] != shard.path.name:
                    raise Damage(shard.path, "another shard has been put in its place")
            self._shards = root.state, shards
        if shards and len(shards) < pool.capacity():
            for shard in shards:
                stack.enter_context(shard.held())
        return shards
