"""Asking the disk for a large file's values before they are read, where each page would wait."""

import ctypes
import mmap
import os
import struct
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from kakite.index.errors import StorageError
from kakite.index.storage.guards import newest

PIECE = 2**17  # Linux cuts a longer request to its read-ahead window, which may be this short
_COUNTERS = Path("/proc/self/io")
_QUIET = 8  # requests with no read of a disk between them, after which the file counts as cached


def fetch(start: int, end: int) -> None:
    """These mapped addresses, in a few reads."""
    for at in range(start, end, PIECE):
        _advise()(at, min(PIECE, end - at))


class ReadAhead:
    """LMDB waits for a value's first page as it looks the key up. So to ask for many at once,
    this finds them in the tree by itself. It is only advice: the tree may be changing, or damaged.
    """

    def __init__(self) -> None:
        self._reads, self._quiet = -1, 0

    def __call__(self, file: Path, keys: Iterable[bytes]) -> bool:
        """Whether the first `PIECE` of each value may now be taken to be cached or on its way."""
        if sys.platform != "linux":
            return False
        reads = _bytes_from_disks()
        self._reads, self._quiet = reads, (self._quiet + 1) * (0 <= reads == self._reads)
        if self._quiet < _QUIET:
            faults = OSError, StorageError, struct.error
            with suppress(*faults), newest(file) as (meta, pages):
                for start, size in pages.places(meta.root, keys):
                    os.posix_fadvise(
                        pages.fileno(), start, min(size, PIECE), os.POSIX_FADV_WILLNEED
                    )
        return True


def _bytes_from_disks() -> int:
    """All that this process has read, or −1 if Linux does not say."""
    try:
        return int(_COUNTERS.read_bytes().split(b"read_bytes:")[1].split()[0])
    except (OSError, IndexError):
        return -1


@cache
def _advise() -> Callable[[int, int], object]:
    if sys.platform == "win32":
        return lambda address, size: None  # Windows reads a few pages at each fault
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    return lambda address, size: madvise(address, size, mmap.MADV_WILLNEED)
