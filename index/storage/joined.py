"""Many shards, read as one snapshot."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from kakite.index.errors import Error, StorageError
from kakite.index.storage import pool
from kakite.index.storage.catalogue import NAMES, SUMMARY, Catalogue, Totals
from kakite.index.storage.damage import Damage, replaced
from kakite.index.storage.manifest import Manifest
from kakite.index.storage.pointer import SHARDS, holds_index, read_pointer
from kakite.index.storage.snapshot import Snapshot

LISTED = "shards"  # a named value in the root: the shards' names
SHIFT = 32  # a candidate's number is their shard's place, and then their number there


class Shard(Snapshot):
    """A frozen store. Its values are copies, so its file need be open only during a read."""

    def __init__(self, path: Path, superseded: Callable[[], bool] = lambda: False) -> None:
        if not holds_index(path):
            raise Damage(path, "this shard is missing")
        pointer = read_pointer(path)
        self.path, place = path, path / pointer.generation
        identity = pool.identify(place, pointer.seal)
        self.held = partial(pool.held, place, pointer.seal, keep=True, known=identity)
        self.superseded = superseded
        manifest = Manifest.read(place, pointer.seal.commit, self._copy)
        super().__init__(manifest, self._copy, superseded)

    def _copy(self, key: bytes) -> bytes | None:
        try:
            with self.held() as database, database.reading() as (_, values):
                data = values.get(key)
                return None if data is None else bytes(data)
        except StorageError as error:
            if not self.superseded():
                raise
            raise replaced(self.path.parents[1]) from error


class Joined(Snapshot):
    """Tables keyed by candidate come from the `shards`, and named values from the `root`."""

    def __init__(self, root: Snapshot, shards: Sequence[Snapshot]) -> None:
        super().__init__(root._manifest, root._read, root.superseded)
        self.root, self.shards = root, shards

    def find(self, table: str, key: int) -> memoryview | None:
        if table != NAMES:
            place, own = divmod(int(key), 1 << SHIFT)
            return self.shards[place].find(table, own) if 0 <= place < len(self.shards) else None
        for place, shard in enumerate(self.shards):
            if (found := shard.find(NAMES, key)) is not None:
                number = place << SHIFT | int.from_bytes(found, "little")
                return memoryview(number.to_bytes(8, "little"))
        return None

    def get(self, table: str, key: int) -> memoryview:
        place, own = divmod(int(key), 1 << SHIFT)
        return self.shards[place].get(table, own)

    def keys(self, table: str) -> list[int]:
        return [n << SHIFT | key for n, each in enumerate(self.shards) for key in each.keys(table)]

    def count(self, table: str) -> int:
        return sum(shard.count(table) for shard in self.shards)

    def has(self, name: str) -> bool:
        return name == SUMMARY or self.root.has(name)

    def load(self, name: str) -> dict[str, Any]:
        if name != SUMMARY:
            return self.root.load(name)
        totals = (Catalogue(shard).totals for shard in self.shards)
        return {"totals": [sum(column) for column in zip(Totals(), *totals, strict=True)]}


def parts(snapshot: Snapshot) -> Sequence[Snapshot]:
    """The stores that hold the candidates."""
    return snapshot.shards if isinstance(snapshot, Joined) else [snapshot]


def listed(root: Snapshot) -> list[str]:
    """The names of an index's shards; none for an ordinary index."""
    names: list[str] = root.load(LISTED)["names"] if root.has(LISTED) else []
    return names


def place_of(index: Path, name: str) -> Path:
    if not name.replace("-", "").isalnum():  # an index from a stranger may not point elsewhere
        raise Damage(index, f"it lists a shard named {name!r}")
    return index / SHARDS / name


def spanning(what: str) -> Error:
    """The refusal of a change that published shards cannot take."""
    return Error(
        f"{what}: a sharded index takes only new authors. For any other change, write its texts "
        "out with `kakite export`, edit them, and run `kakite build --shards N --force` on them."
    )
