"""The checksum of every record, in a tree that hangs from one head record.

A checksum kept beside its value cannot tell a lost record from one that never was, nor a stale
page from a live one. This tree can, so LMDB's own pages need not be trusted.
"""

import secrets
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_digest, xxh3_64_intdigest

from kakite.index.storage.damage import Damage
from kakite.index.storage.database import DATA, Read
from kakite.index.storage.rows import Rows
from kakite.index.storage.values import Bytes, pack, unpack

FORMAT_VERSION = 2  # of the records: see `schema.py`
FAN_OUT = 256
HEAD = bytes(16)


@cache
def _prefix(table: str) -> bytes:
    return xxh3_64_digest(table.encode())


def address(table: str, key: int) -> bytes:
    return _prefix(table) + key.to_bytes(8, "big")


def checksum(where: bytes, data: Bytes) -> int:
    return xxh3_64_intdigest(data, xxh3_64_intdigest(where))


@dataclass
class Manifest:
    """One state of a generation. Its leaves are read when first needed."""

    path: Path
    commit: int = 0
    format: int = FORMAT_VERSION
    state: str = ""
    counts: dict[str, int] = field(default_factory=dict)
    files: dict[str, tuple[str, int]] = field(default_factory=dict)  # file name and checksum
    _roots: "dict[str, array[int]]" = field(default_factory=dict)
    _leaves: dict[tuple[str, int], Rows] = field(default_factory=dict)
    _changed: set[tuple[str, int]] = field(default_factory=set)

    @classmethod
    def read(cls, path: Path, commit: int, read: Read) -> "Manifest":
        data = read(HEAD)
        if data is None or xxh3_64_digest(data[8:]) != data[:8]:
            raise Damage(path / DATA, "its list of contents is unreadable")
        head = unpack(data[8:])
        if head["commit"] != commit:
            raise Damage(path / DATA, "its list of contents is out of date")
        rows = (array("Q", row.tobytes()) for row in head["roots"])
        roots, version = dict(zip(head["counts"], rows, strict=True)), head.get("format", 1)
        return cls(path, commit, version, head["state"], head["counts"], head["files"], roots)

    def unread(self) -> "Manifest":
        """The same state, with its stored leaves still to be read."""
        return replace(self, _leaves={where: self._leaves[where] for where in self._changed})

    def slots(self, table: str) -> list[int]:
        """Those of a table's leaves that were ever written."""
        roots = enumerate(self._roots.get(table, ()))
        return [slot for slot, root in roots if root or (table, slot) in self._changed]

    def leaf(self, table: str, slot: int, read: Read) -> Rows:
        """The keys and checksums of the records whose key leaves this remainder."""
        leaf = self._leaves.get((table, slot))
        if leaf is None:
            data: Bytes | None = b""
            if table in self._roots and (expected := self._roots[table][slot]):
                where = address(f"#{table}", slot)
                data = read(where)
                if data is not None and checksum(where, data) != expected:
                    data = None
            if data is None:
                raise Damage(self.path / DATA, f"part {slot} of the list of {table} is unreadable")
            leaf = self._leaves[table, slot] = Rows(2, data)
        return leaf

    def record(self, table: str, key: int, value: int | None, read: Read) -> None:
        """Note a record's new checksum, or None for its deletion."""
        leaf = self.leaf(table, key % FAN_OUT, read)
        at, present = leaf.locate(key)
        if present:
            leaf.delete(at)
        if value is not None:
            leaf.insert(at, key, value)
        if table not in self._roots:
            self._roots[table], self.counts[table] = array("Q", [0]) * FAN_OUT, 0
        self.counts[table] += (value is not None) - present
        self._changed.add((table, key % FAN_OUT))

    def changes(self, commit: int) -> Iterator[tuple[bytes, bytes]]:
        """The records to write so that this state becomes that commit."""
        for table, slot in self._changed:
            where, data = address(f"#{table}", slot), bytes(self._leaves[table, slot])
            self._roots[table][slot] = checksum(where, data)
            yield where, data
        roots = np.array([self._roots[table] for table in self.counts], np.uint64)
        contents = {
            "format": self.format,
            "counts": self.counts,
            "files": self.files,
            "roots": roots,
        }
        head = pack({"commit": commit, "state": secrets.token_hex(8), **contents})
        head += bytes(-len(head) % 8)
        yield HEAD, xxh3_64_digest(head) + head
