"""What a large file asks of the disk."""

import os
import random
import sys

import numpy as np
import pytest

from kakite.index.storage import database, read_ahead
from kakite.index.storage.folder import Folder
from kakite.index.storage.manifest import address
from tests.index.storage.test_pool import put

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is asked for many at once")


def test_a_large_file_is_fetched_value_by_value(folder, monkeypatch):
    put(folder, 1, b"\7" * 200_000)
    put(folder, 2, b"small")
    asked = []
    monkeypatch.setattr(database, "LARGE", 0)
    folder.close()
    with Folder(folder.path).snapshot() as now:
        assert now.get("t", 1) == b"\7" * 200_000
        monkeypatch.setattr(read_ahead, "_advise", lambda: lambda *span: asked.append(span))
        assert now.get("t", 2) == b"small"
        start = np.frombuffer(now.get("t", 1), np.uint8).ctypes.data
    assert asked == [(start - 16, 2**17), (start - 16 + 2**17, 16 + 200_008 - 2**17)]


@pytest.fixture
def large(folder, monkeypatch):
    """A tree of three levels, its file, and what is asked of that."""
    with folder.writing() as writer, writer.transaction() as change:
        for key in range(20_000):
            change.put("t", key, value(key))
    asked = []
    monkeypatch.setattr(database, "LARGE", 0)
    monkeypatch.setattr(os, "posix_fadvise", lambda _, *span: asked.append(span[:2]))
    folder.close()
    return Folder(folder.path), next(folder.path.glob("*/data.mdb")), asked


def value(key):
    return key.to_bytes(8, "little") * (1 if key % 97 else 600)


@linux
def test_foreseen_values_are_asked_for_where_they_lie_and_only_once(large, monkeypatch):
    (folder, file, asked), again = large, []
    own = list(range(0, 20_000, 97))
    with folder.snapshot() as now:
        now.keys("t")
        monkeypatch.setattr(read_ahead, "_advise", lambda: lambda *span: again.append(span))
        now.foresee("t", [1, *own, 30_000])
        now.foresee("t", own)
        assert [now.get("t", key) for key in own] == list(map(value, own))
    data = file.read_bytes()
    assert [data[at + 16 : at + size - 8] for at, size in asked] == list(map(value, own))
    assert not again


@linux
def test_nothing_is_asked_while_the_disk_is_known_not_to_be_read(large, monkeypatch, tmp_path):
    (_, file, asked), ask = large, read_ahead.ReadAhead()
    monkeypatch.setattr(read_ahead, "_COUNTERS", tmp_path / "io")
    quiet = read_ahead._QUIET
    for counters, requests in (("", 20), ("read_bytes: 5\n", quiet), ("read_bytes: 6\n", quiet)):
        (tmp_path / "io").write_text(counters, "ascii")
        asked.clear()
        for _ in range(20):
            ask(file, [address("t", 97)])
        assert len(asked) == requests


@linux
def test_a_damaged_tree_gives_no_error_and_no_place_outside_the_file(large, tmp_path):
    (_, file, asked), chance = large, random.Random(0)
    sound, copy = file.read_bytes(), tmp_path / "damaged"
    for flips in (100, 1000, 10_000, 100_000) * 3:
        data = bytearray(sound)
        for _ in range(flips):
            data[chance.randrange(8192, len(data))] = chance.randrange(256)
        copy.write_bytes(data)
        read_ahead.ReadAhead()(copy, [address("t", key) for key in range(0, 20_000, 97)])
    assert asked
    assert all(at < len(sound) and size <= read_ahead.PIECE for at, size in asked)
