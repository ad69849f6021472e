"""Checked records in tables: one state to read, or a change in the making."""

import os
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from xxhash import xxh3_64_intdigest

from kakite.index.storage.damage import Damage, Outdated, writing_to
from kakite.index.storage.database import DATA, Database, Read
from kakite.index.storage.guards import Seal, check_pages
from kakite.index.storage.manifest import FAN_OUT, FORMAT_VERSION, Manifest, address, checksum
from kakite.index.storage.values import Bytes, pack, unpack

STREAM_BYTES = 2**25  # how much of a new generation waits in memory
FILES = "derived files"
_NAMED = "named"


@dataclass(frozen=True)
class Fault:
    """`part` is a table's name, or another part of the index."""

    part: str
    problem: str


@dataclass
class Survey:
    """What is wrong, and for each table the keys that can be read."""

    problems: list[Fault] = field(default_factory=list)
    sound: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))


def text_hash(text: str) -> int:
    return xxh3_64_intdigest(text.encode("utf-8", "surrogatepass"))


class Snapshot:
    """One state of an index. Keys are numbers from 0 to 2**64 - 1.

    Values are views into the mapped file, aligned to 8 bytes. They die with the snapshot: copy
    what must live longer. `superseded()` says whether a newer state has been published since.
    """

    def __init__(
        self,
        manifest: Manifest,
        read: Read,
        superseded: Callable[[], bool],
        foresee: Callable[[Iterable[bytes]], None] = lambda _: None,
    ) -> None:
        self._manifest = manifest
        self._read, self._foresee = read, foresee
        self.superseded = superseded
        self.format = manifest.format

    @property
    def generation(self) -> str:
        return self._manifest.path.name

    @property
    def state(self) -> str:
        """Differs between any two states, so it can key a cache."""
        return self._manifest.state

    def require_current(self) -> None:
        if self.format != FORMAT_VERSION:
            raise Outdated(
                f"{self._manifest.path.parent} was written by an earlier release of Kakite. "
                "Run `kakite upgrade` on it."
            )

    def find(self, table: str, key: int) -> memoryview | None:
        key = int(key)
        leaf = self._manifest.leaf(table, key % FAN_OUT, self._read)
        at, present = leaf.locate(key)
        if not present:
            return None
        where = address(table, key)
        data = self._read(where)
        if data is None or checksum(where, data) != leaf.columns[1][at]:
            raise Damage(self._manifest.path / DATA, f"record {key} of {table} is unreadable")
        return memoryview(data)[: -data[-1]]

    def get(self, table: str, key: int) -> memoryview:
        if (value := self.find(table, key)) is None:
            raise Damage(self._manifest.path / DATA, f"record {key} of {table} is missing")
        return value

    def foresee(self, table: str, keys: Iterable[int]) -> None:
        """A hint that these records are about to be read."""
        self._foresee(address(table, key) for key in keys)

    def keys(self, table: str) -> list[int]:
        """In rising order."""
        leaves = (self._manifest.leaf(table, n, self._read) for n in self._manifest.slots(table))
        return sorted(key for leaf in leaves for key in leaf.keys)

    def items(self, table: str) -> Iterator[tuple[int, memoryview]]:
        return ((key, self.get(table, key)) for key in self.keys(table))

    def count(self, table: str) -> int:
        return self._manifest.counts.get(table, 0)

    def has(self, name: str) -> bool:
        """Whether values were saved under this name."""
        return self.find(_NAMED, text_hash(name)) is not None

    def load(self, name: str) -> dict[str, Any]:
        """Saved arrays and JSON values, as copies that outlive the snapshot."""
        if (data := self.find(_NAMED, text_hash(name))) is None:
            raise Damage(self._manifest.path / DATA, f"it holds no {name}")
        return unpack(data)

    def file_name(self, kind: str) -> str | None:
        """The derived file of this kind, if one was attached. No name is used twice."""
        return self._manifest.files[kind][0] if kind in self._manifest.files else None

    def read_file(self, kind: str) -> bytes:
        name, expected = self._manifest.files[kind]
        path = self._manifest.path / name
        try:
            if path.parent == self._manifest.path:
                data = path.read_bytes()
                if xxh3_64_intdigest(data) == expected:
                    return data
        except OSError:
            pass
        raise Damage(path, "it is lost or unreadable")

    def survey(self) -> Survey:
        """Read every record and file."""
        found = Survey()

        def attempt(part: str, step: Callable[..., Any], *arguments: object) -> Any:
            try:
                return step(*arguments)
            except Damage as error:
                found.problems.append(Fault(part, error.problem))

        manifest = self._manifest.unread()
        fresh = Snapshot(manifest, self._read, self.superseded)
        for table in manifest.counts:
            for slot in manifest.slots(table):
                if leaf := attempt(table, manifest.leaf, table, slot, self._read):
                    sound = (
                        k for k in leaf.keys if attempt(table, fresh.get, table, k) is not None
                    )
                    found.sound[table].update(sound)
        known = len(found.problems)
        for kind in manifest.files:
            attempt(FILES, self.read_file, kind)
        if found.problems[known:] and self.superseded():
            del found.problems[known:]  # a writer deletes the files that it has replaced
        return found


class Transaction(Snapshot):
    """A snapshot that sees its own changes. Values read from it stay valid.

    Changes wait in memory, so that LMDB's map can be grown and the commit tried again. A
    `streaming` transaction fills a file that nobody reads yet, and commits as it goes.
    """

    def __init__(self, database: Database, manifest: Manifest, *, streaming: bool) -> None:
        super().__init__(manifest, self._read_through, lambda: False)
        self._database = database
        self._streaming = streaming
        self._waiting: dict[bytes, bytes | None] = {}
        self._waiting_bytes = 0
        self._name = secrets.token_hex(8)
        self._edits = 0

    @property
    def state(self) -> str:
        return f"{self._name}+{self._edits}"

    def put(self, table: str, key: int, value: Bytes) -> None:
        padding = 8 - memoryview(value).nbytes % 8  # keeps every value in a page aligned
        self._change(table, int(key), b"".join([value, bytes([padding]) * padding]))

    def delete(self, table: str, key: int) -> None:
        """Delete the record, if there is one."""
        key = int(key)
        if self._manifest.leaf(table, key % FAN_OUT, self._read).locate(key)[1]:
            self._change(table, key, None)

    def save(self, name: str, values: Mapping[str, Any]) -> None:
        """Store numpy arrays and JSON values under a name, in place of any earlier ones."""
        self.put(_NAMED, text_hash(name), pack(values))

    def attach(self, kind: str, data: bytes) -> None:
        """Write a derived file beside the database, to replace the last of its kind."""
        path = self._manifest.path / f"{kind}-{secrets.token_hex(8)}.bin"
        with writing_to(path), path.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        self._manifest.files[kind] = path.name, xxh3_64_intdigest(data)
        self._edits += 1

    def copy(self, other: Snapshot) -> None:
        """Take over every record and file of one store. Its free pages stay behind."""
        for table in other._manifest.counts:
            for key, value in other.items(table):
                self.put(table, key, value)
        for kind in other._manifest.files:
            self.attach(kind, other.read_file(kind))

    def _commit(self, seal: Seal | None = None) -> None:
        self._waiting.update(self._manifest.changes(self._manifest.commit + 1))
        if seal:
            check_pages(self._manifest.path / DATA, seal, self._waiting)
        self._flush()

    def _change(self, table: str, key: int, data: bytes | None) -> None:
        where = address(table, key)
        value = None if data is None else checksum(where, data)
        self._manifest.record(table, key, value, self._read)
        self._waiting[where] = data
        self._waiting_bytes += 200 + len(data or b"")
        self._edits += 1
        if self._streaming and self._waiting_bytes > STREAM_BYTES:
            self._flush()

    def _flush(self) -> None:
        self._manifest.commit = self._database.write(self._waiting)
        self._waiting, self._waiting_bytes = {}, 0

    def _read_through(self, where: bytes) -> bytes | None:
        if where in self._waiting:
            return self._waiting[where]
        with self._database.reading() as (_, values):
            data = values.get(where)
            return None if data is None else bytes(data)
