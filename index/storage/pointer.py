"""The one small file that says which generation is the index."""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from xxhash import xxh3_64_hexdigest

from kakite.index.errors import Error, StorageError
from kakite.index.storage.damage import Damage, writing_to
from kakite.index.storage.guards import Seal
from kakite.index.storage.manifest import FORMAT_VERSION

POINTER = "kakite-index.json"
DRAFT = "kakite-index.new"
UNFINISHED = "kakite-unfinished"  # tells a first build that was killed from a lost pointer
SHARDS = "kakite-shards"
GENERATION = re.compile(r"generation-[0-9a-f]{16}")
SHARD_NAME = re.compile(r"[0-9a-f]{16}(-\d{4})?")
UNPUBLISHED = re.compile(r"(work|fit)-[0-9a-f]{16,32}|draft-\w{8}")  # beside the shards

T = TypeVar("T")


class Pointer(NamedTuple):
    generation: str
    seal: Seal
    format: int


def holds_index(folder: Path) -> bool:
    """Whether there is an index in the folder, sound or not."""
    try:
        names = [path.name for path in folder.iterdir()] if folder.is_dir() else []
    except FileNotFoundError:
        return False
    except OSError as error:
        raise Error(f"cannot read {folder} ({error.strerror}). Check the path.") from error
    return POINTER in names or (UNFINISHED not in names and any(map(GENERATION.fullmatch, names)))


def no_index(folder: Path) -> Error:
    return Error(f"there is no index at {folder}. Check the path, or make one with `kakite build`.")


def read_pointer(folder: Path) -> Pointer:
    path = _pointer_in(folder)
    try:
        return _parse(path, _patiently(path.read_bytes))
    except (FileNotFoundError, NotADirectoryError) as error:
        if holds_index(folder):
            raise Damage(path, "it is missing") from error
        raise no_index(folder) from error
    except OSError as error:
        raise StorageError(f"cannot read {path} ({error.strerror}). Check the path.") from error


def write_pointer(folder: Path, pointer: Pointer) -> None:
    fields = {"format": pointer.format, "generation": pointer.generation, **pointer.seal._asdict()}
    with writing_to(folder):
        with (folder / DRAFT).open("wb") as file:
            file.write(json.dumps({**fields, "checksum": _checksum(fields)}).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        _patiently(lambda: (folder / DRAFT).replace(folder / POINTER))


def sync_folder(folder: Path) -> None:
    """Make a folder's entries survive a power cut. Windows has no call for it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@lru_cache(maxsize=64)
def _pointer_in(folder: Path) -> Path:
    """Every query reads it, and a new `Path` is slow."""
    return folder / POINTER


def _checksum(fields: object) -> str:
    return xxh3_64_hexdigest(json.dumps(fields).encode())


@lru_cache(maxsize=64)
def _parse(path: Path, data: bytes) -> Pointer:
    try:
        fields = dict(json.loads(data))
        checksum = fields.pop("checksum", None)
        # If the checksum fits a known format, only that digit is damaged.
        ours = checksum in (_checksum(fields | {"format": n + 1}) for n in range(FORMAT_VERSION))
        if fields["format"] > FORMAT_VERSION and not ours:
            raise StorageError(
                f"{path.parent} was written by a newer release of Kakite (format "
                f"{fields['format']}; this release reads format {FORMAT_VERSION}). Upgrade Kakite."
            )
        if checksum == _checksum(fields) and GENERATION.fullmatch(fields["generation"]):
            seal = Seal(*(fields[name] for name in Seal._fields))
            return Pointer(fields["generation"], seal, fields["format"])
    except (ValueError, KeyError, TypeError):
        pass
    raise Damage(path, "it is unreadable")


def _patiently(step: Callable[[], T]) -> T:
    """Windows refuses to replace a file during a read, and to read it during a replacement."""
    for _ in range(200 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return step()
        time.sleep(0.01)
    return step()
