"""The few bytes of an LMDB file that must be checked before LMDB acts on them.

Damage elsewhere gives an error or a value that fails its checksum. Damage here would end the
process with a signal, or bring back an older state. The layouts are LMDB 0.9's on 64 bits.
"""

import ctypes
import os
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from index.errors import StorageError
from index.storage.damage import Damage

_META = struct.Struct("=40xI92xQQ")  # page size, last page, commit number
_NODE = struct.Struct("=IHH")  # size of the value, flags, size of the key
_OWN_PAGES = 1  # the flag of a node that holds a page number in place of its value
_PAGE_HEADER = 16
# LMDB follows a page's 16-bit offsets and key sizes unchecked. Zeros after the last page keep
# the furthest of them inside the file.
_MARGIN = 2**17


class Seal(NamedTuple):
    """What a file looked like after a commit."""

    commit: int
    size: int
    page_size: int
    meta: int


def make_seal(path: Path, commit: int, page_size: int, used: int) -> Seal:
    """For the writer only, since it may lengthen the file."""
    size = used + _MARGIN
    if path.stat().st_size < size:
        os.truncate(path, size)
    return Seal(commit, size, page_size, xxh3_64_intdigest(_metas(path, page_size)[commit % 2]))


def check_header(path: Path, seal: Seal) -> int:
    """Check the two meta pages, which commits write in turn, and give the bytes in use."""
    try:
        metas = _metas(path, seal.page_size)
    except OSError as error:
        raise StorageError(f"cannot read {path} ({error.strerror}). Check the path.") from error
    sizes, last_pages, commits = zip(*map(_META.unpack, metas), strict=True)
    slot = seal.commit % 2
    intact = commits[slot] > seal.commit or xxh3_64_intdigest(metas[slot]) == seal.meta
    if not intact or set(sizes) != {seal.page_size}:
        raise Damage(path, "its header was overwritten")
    return int(last_pages[commits.index(max(commits))] + 1) * seal.page_size


def reaches_past(key: memoryview, page_size: int, end: int) -> bool:
    """Whether the value of a mapped key claims to run beyond byte `end` of the file.

    The binding touches every page of a value before it hands it over, and has no call that gives
    the size alone. So read that from the node's header, which lies just before the key.
    """
    start = np.frombuffer(key, np.uint8).__array_interface__["data"][0]
    size, flags, length = _NODE.unpack(ctypes.string_at(start - _NODE.size, _NODE.size))
    if not flags & _OWN_PAGES:
        return False  # LMDB checks these against their page
    page = ctypes.c_uint64.from_address(start + length).value
    return bool(page * page_size + _PAGE_HEADER + size > end)


def _metas(path: Path, page_size: int) -> tuple[bytes, bytes]:
    with path.open("rb") as file:
        start = file.read(page_size + _META.size)
    return start[: _META.size], start[page_size:]
