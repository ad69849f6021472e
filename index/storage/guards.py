"""The few bytes of an LMDB file that must be checked before LMDB acts on them.

Damage elsewhere gives an error or a value that fails its checksum. Damage here would end the
process with a signal, or bring back an older state. The layouts are LMDB 0.9's on 64 bits.
"""

import ctypes
import mmap
import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kakite.index.errors import StorageError
from kakite.index.storage.damage import Damage
from kakite.index.storage.pages import NODE, OWN_PAGES, PAGE, Pages

_META = struct.Struct("=40xI36xQ40xQQQ")
_PAGE_SIZES = [2**bits for bits in range(9, 17)]
# LMDB follows a page's 16-bit offsets and key sizes unchecked. Zeros after the last page keep
# the furthest of them inside the file.
_MARGIN = 2**17
_WORD = ctypes.c_uint64.from_address


class Seal(NamedTuple):
    """What a file looked like after a commit.

    `header` is a copy of that commit's meta page, and `free` the checksum of its free list.
    """

    commit: int
    size: int
    page_size: int
    header: str
    free: int


class _Meta(NamedTuple):
    page_size: int
    free_root: int
    root: int
    last_page: int
    commit: int

    @property
    def used(self) -> int:
        return (self.last_page + 1) * self.page_size


def make_seal(path: Path, again: bool = False) -> Seal:
    """For the writer only, since it may lengthen a file, unless that is being sealed `again`."""
    with newest(path) as (meta, pages):
        if again and path.stat().st_size < meta.used:
            raise Damage(path, "it is cut short")
        size, free = meta.used + _MARGIN, pages.free_list(meta.free_root)[0]
    _lengthen(path, size)
    header = _metas(path, meta.page_size)[meta.commit % 2]
    return Seal(meta.commit, size, meta.page_size, header.hex(), free)


def check_header(path: Path, seal: Seal) -> int:
    """Check the two meta pages, which commits write in turn, and give the bytes in use."""
    try:
        headers = _metas(path, seal.page_size)
    except OSError as error:
        raise StorageError(f"cannot read {path} ({error.strerror}). Check the path.") from error
    metas, slot = [_Meta(*_META.unpack(header)) for header in headers], seal.commit % 2
    intact = metas[slot].commit > seal.commit or headers[slot].hex() == seal.header
    if not intact or {meta.page_size for meta in metas} != {seal.page_size}:
        raise Damage(path, "its header was overwritten")
    return max(metas, key=lambda meta: meta.commit).used


def check_pages(path: Path, seal: Seal, keys: Iterable[bytes] | None = None) -> None:
    """Check all that LMDB will rely on to change these keys, or any."""
    with newest(path) as (meta, pages):
        checksum, free = pages.free_list(meta.free_root)
        if meta.commit == seal.commit and checksum != seal.free:
            raise Damage(path, "its list of free pages is unreadable")
        pages.check(meta.root, keys, free)


@contextmanager
def restored_header(path: Path, seal: Seal) -> Iterator[None]:
    """Put back the length and the header that the seal describes; undo it if the block fails.

    A file that is two commits ahead has reused the sealed pages, so it keeps its own header.
    """
    length = path.stat().st_size
    _lengthen(path, seal.size)
    found = _metas(path, seal.page_size)
    try:
        if min(_Meta(*_META.unpack(header)).commit for header in found) <= seal.commit:
            sealed, slot = bytes.fromhex(seal.header), seal.commit % 2
            older = struct.pack("=Q", 1 - slot) + sealed[8:-8] + struct.pack("=Q", seal.commit - 1)
            _write_metas(path, seal.page_size, (older, sealed) if slot else (sealed, older))
        yield
    except StorageError:
        _write_metas(path, seal.page_size, found)
        if length < seal.size:
            os.truncate(path, length)
        raise


def own_pages(key: memoryview, page_size: int) -> tuple[int, int]:
    """The bytes of the file, from and to, in which the value of a mapped key claims to lie. There
    are none if it is in the key's own page, against which LMDB checks it.

    The binding touches every page of a value before it hands it over, and has no call that gives
    the size alone. So read that from the node's header, which lies just before the key.
    """
    start = _address(key)
    size, flags, length = NODE.unpack(_WORD(start - NODE.size))
    if not flags & OWN_PAGES:
        return 0, 0
    offset = _WORD(start + length).value * page_size
    return offset, offset + PAGE.size + size


def map_address(key: memoryview, page_size: int) -> int:
    """Where the map that holds this key claims to begin. That is good only for advice."""
    leaf = _address(key) // mmap.PAGESIZE * mmap.PAGESIZE  # a page starts with its own number
    return (leaf - _WORD(leaf).value * page_size) % 2**63


def _address(data: memoryview) -> int:
    return int(np.frombuffer(data, np.uint8).__array_interface__["data"][0])


@contextmanager
def newest(path: Path) -> Iterator[tuple[_Meta, Pages]]:
    page_size = _Meta(*_META.unpack(_metas(path, 0)[0])).page_size
    if page_size not in _PAGE_SIZES:
        raise Damage(path, "its header was overwritten")
    metas = [_Meta(*_META.unpack(header)) for header in _metas(path, page_size)]
    if metas[1].page_size != page_size:
        raise Damage(path, "its header was overwritten")
    meta = max(metas, key=lambda meta: meta.commit)
    with path.open("rb") as file:
        yield meta, Pages(file, page_size, meta.last_page)


def _lengthen(path: Path, size: int) -> None:
    if path.stat().st_size < size:
        os.truncate(path, size)


def _metas(path: Path, page_size: int) -> tuple[bytes, bytes]:
    with path.open("rb") as file:
        start = file.read(page_size + _META.size).ljust(page_size + _META.size, b"\0")
    return start[: _META.size], start[page_size:]


def _write_metas(path: Path, page_size: int, headers: tuple[bytes, bytes]) -> None:
    with path.open("r+b") as file:
        for slot, header in enumerate(headers):
            file.seek(slot * page_size)
            file.write(header)
        file.flush()
        os.fsync(file.fileno())
