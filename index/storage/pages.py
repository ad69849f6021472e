"""LMDB's pages, checked before a change touches them.

LMDB moves the nodes of a page, and reuses the pages on its free list, on trust. Damage there would
end the process with an assertion, or spread to sound records. `lmdb.verify` finds it too, but reads
every page, which a small change cannot afford. The layouts are LMDB 0.9's on 64 bits.
"""

import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from kakite.index.storage.damage import Damage

PAGE = struct.Struct("=Q2xHHH")  # its own number, its kind, and the two ends of its free space
NODE = struct.Struct("=IHH")  # size of the value (or a child's page), flags, size of the key
OWN_PAGES = 1  # the flag of a node that holds a page number in place of its value
_BRANCH, _LEAF, _OVERFLOW = 1, 2, 4
_NO_PAGE = 2**64 - 1
_DEEPEST = 32
_LAST_KEY = b"\xff" * 17


class _Page(NamedTuple):
    """A branch has `children`; a leaf has `values`, each as its bytes or its (page, size)."""

    keys: list[bytes]
    children: list[int]
    values: list[bytes | tuple[int, int]]


class Pages:
    def __init__(self, file: BinaryIO, page_size: int, last: int) -> None:
        self._file, self._size, self._last = file, page_size, last
        self._seen: list[int] = []

    def free_list(self, root: int) -> tuple[int, bytes]:
        """The checksum of the list of free pages, and their numbers."""
        keys, numbers = [], []
        for key, value in self._records(root, 0) if root != _NO_PAGE else ():
            if isinstance(value, tuple):
                self._own_pages(*value)
                value = self._read(value[0], PAGE.size + value[1])[PAGE.size :]
            keys.append(key)
            numbers.append(value[8 : 8 + 8 * int.from_bytes(value[:8], "little")])
        return xxh3_64_intdigest(b"".join(keys + numbers)), b"".join(numbers)

    def check(self, root: int, keys: Iterable[bytes] | None, free: bytes) -> None:
        """Check the pages that lead to these keys or to all, and those they may merge with."""
        if root != _NO_PAGE:
            keys = (key for key, _ in self._records(root, 0)) if keys is None else keys
            self._descend(root, sorted(keys), b"", _LAST_KEY, 0)
        unused = np.frombuffer(free, np.uint64, len(free) // 8)
        if np.isin(np.array(self._seen, np.uint64), unused).any():
            raise self._damage("a page is both free and in use")

    def places(self, root: int, keys: Iterable[bytes]) -> Iterator[tuple[int, int]]:
        """The start and length in the file of the values that have pages of their own.

        It checks next to nothing, which makes it fast enough for every query.
        """
        read = cache(lambda number: self._read(number, self._size))
        for key in keys:
            number = root
            for _ in range(_DEEPEST):
                data = read(number)
                kind, start = _node(data, key)
                size, flags, length = NODE.unpack_from(data, start)
                if kind != _BRANCH:
                    start += NODE.size + length
                    if flags == OWN_PAGES and data[start - length : start] == key:
                        number = int.from_bytes(data[start : start + 8], "little")
                        yield min(number, self._last) * self._size, PAGE.size + size
                    break
                number = size | flags << 32

    def fileno(self) -> int:
        return self._file.fileno()

    def _descend(self, number: int, keys: list[bytes], low: bytes, high: bytes, depth: int) -> None:
        page = self._page(number, depth)
        inner = page.keys[1:] if page.children else page.keys
        if inner[0] < low or any(a >= b for a, b in pairwise([*inner, high])):
            raise self._damage(f"the keys of page {number} are out of order")
        if page.children:
            shares: dict[int, list[bytes]] = {}
            for key in keys:
                shares.setdefault(bisect_right(inner, key), []).append(key)
            edges = [low, *inner, high]
            for at, child in enumerate(page.children):
                if at - 1 in shares or at in shares or at + 1 in shares:
                    self._descend(child, shares.get(at, []), edges[at], edges[at + 1], depth + 1)
        elif keys:
            wanted = set(keys)
            for key, value in zip(page.keys, page.values, strict=True):
                if key in wanted and isinstance(value, tuple):
                    self._own_pages(*value, exact=True)

    def _records(self, number: int, depth: int) -> Iterator[tuple[bytes, bytes | tuple[int, int]]]:
        page = self._page(number, depth)
        yield from zip(page.keys, page.values, strict=False)
        for child in page.children:
            yield from self._records(child, depth + 1)

    def _page(self, number: int, depth: int) -> _Page:
        data = self._read(number, self._size)
        own, kind, lower, upper = PAGE.unpack_from(data)
        count, odd = divmod(lower - PAGE.size, 2)
        broken = self._damage(f"page {number} is unreadable")
        if own != number or kind not in (_BRANCH, _LEAF) or odd or depth > _DEEPEST:
            raise broken
        if count < 1 + (kind == _BRANCH) or not lower <= upper <= self._size:
            raise broken
        page, spans = _Page([], [], []), []
        for start in struct.unpack_from(f"={count}H", data, PAGE.size):
            if start > self._size - NODE.size:
                raise broken
            size, flags, length = NODE.unpack_from(data, start)
            end = start + NODE.size + length
            page.keys.append(data[start + NODE.size : end])
            if kind == _BRANCH:
                page.children.append(size | flags << 32)
            elif flags == OWN_PAGES:
                page.values.append((int.from_bytes(data[end : end + 8], "little"), size))
                end += 8
            elif flags:
                raise broken
            else:
                page.values.append(data[end : end + size])
                end += size
            spans.append((start, end + end % 2))
        starts, ends = zip(*sorted(spans), strict=True)
        if (*starts, self._size) != (upper, *ends):  # nodes fill the end of a page, without gaps
            raise broken
        return page

    def _own_pages(self, number: int, size: int, exact: bool = False) -> None:
        own, kind, low, high = PAGE.unpack(self._read(number, PAGE.size))
        count, needed = low | high << 16, -(-(PAGE.size + size) // self._size)
        most = min(self._last + 1 - number, needed if exact else count)
        if own != number or kind != _OVERFLOW or not needed <= count <= most:
            raise self._damage(f"page {number} is unreadable")

    def _read(self, number: int, size: int) -> bytes:
        if not 2 <= number <= self._last:
            raise self._damage(f"there is no page {number}")
        self._seen.append(number)
        self._file.seek(number * self._size)
        return self._file.read(size).ljust(size, b"\0")

    def _damage(self, problem: str) -> Damage:
        return Damage(Path(self._file.name), problem)


def _node(page: bytes, key: bytes) -> tuple[int, int]:
    """A page's kind, and the start of its last node that is not above a key. Keys have one size."""
    _, kind, lower, _ = PAGE.unpack_from(page)
    starts = struct.unpack_from(f"={max(lower - PAGE.size, 2) // 2}H", page, PAGE.size)
    first, last = NODE.size, NODE.size + len(key)
    after = bisect_right(starts, key, 1, key=lambda at: page[at + first : at + last])
    return kind, starts[after - 1]
