"""Indexes that earlier releases wrote. `python -m tools.release_index` adds this version's."""

import errno
import json
import subprocess
import sys
import tarfile
from dataclasses import asdict, dataclass, field

import filelock
import pytest

import kakite
from kakite.api.checking import upgrade
from kakite.index.storage.schema import FORMAT_VERSION, Settings, flatten, restore
from tools import release_index

RELEASED = 2  # the newest format that has been released


def names(newest):
    return [f"format-{n + 1}{kind}" for n in range(newest) for kind in ("", "-shards")]


def unpack(archive, folder):
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    return folder / "index"


@pytest.fixture(params=names(FORMAT_VERSION - 1))
def old(request, tmp_path):
    return unpack(release_index.RELEASED / f"{request.param}.tar.xz", tmp_path)


def files(path):
    found = (each for each in path.rglob("*") if each.is_file() and "lock" not in each.name)
    return {each: each.read_bytes() for each in found}


def exports_the_same(path, **options):
    expected = json.loads((path.parent / "expected.json").read_bytes())
    kakite.export(path, output := path.parent / "all.jsonl", **options)
    rows = [json.loads(line) for line in output.read_bytes().splitlines()]
    fields = list(expected["documents"][0])
    ours, theirs = (
        sorted(repr([row[name] for name in fields]) for row in each)
        for each in (rows, expected["documents"])
    )
    assert ours == theirs
    return expected


def must_work(path, sample):
    with kakite.open(path, jobs=1) as index:
        expected, info = exports_the_same(path), asdict(index.info())
        assert (expected["settings"] | {"format_version": FORMAT_VERSION}).items() <= info.items()
        assert index.reading.author_column == expected["reading"]["author_column"]
        assert [asdict(each) for each in index.authors()] == expected["authors"]
        health = index.check()
        assert (health.problems, health.leftovers) == ([], [])
        for author in ("storyteller", "diarist"):
            text = kakite.read_text(sample / "queries" / f"{author}.txt")
            assert index.query(text).matches[0].author == author
        assert index.add([kakite.Document("新人", text)], refit=False).documents == 1
        assert index.authors("新人")[0].documents == 1


@pytest.mark.parametrize("name", names(RELEASED))
def test_a_released_index_opens_answers_and_changes(name, tmp_path, sample):
    path = unpack(release_index.RELEASED / f"{name}.tar.xz", tmp_path)
    assert not any(b"kakite/sample" in data for data in files(path).values())
    must_work(path, sample)


def test_check_and_export_leave_an_earlier_format_as_it_is(old, cli):
    before = files(old)
    assert kakite.check(old).ok and kakite.check(old, repair=True).repaired == []
    exports_the_same(old)
    exports_the_same(old, skip_damaged=True)
    assert "--seed 7 --drop-dialogue" in cli("export", old).err
    assert files(old).keys() == before.keys()
    assert cli("upgrade", old, "--jobs", 1).err.startswith("Upgraded")
    assert "is up to date" in cli("upgrade", old).err


def test_a_read_only_index_is_upgraded_into_a_copy(old, cli, sample, monkeypatch):
    def refuse(*_, **__):  # permissions bind neither root nor a folder on Windows
        raise PermissionError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as patch:
        patch.setattr(filelock.FileLock, "acquire", refuse)
        with pytest.raises(kakite.StorageError, match=r"Read-only.*kakite upgrade --output"):
            kakite.open(old)
    assert cli("upgrade", old, "--output", old.parent / "new", "--jobs", 1).code == 0
    assert json.loads((old / "kakite-index.json").read_bytes())["format"] < FORMAT_VERSION
    must_work(old.parent / "new", sample)
    with pytest.raises(kakite.Error, match="Name a new folder"):
        upgrade(old, old.parent / "new")


def test_two_programs_that_open_it_at_once_both_get_answers(old, sample):
    query = ["query", old, sample / "queries" / "diarist.txt", "--format", "json", "--jobs", "1"]
    command = [sys.executable, "-m", "kakite", *query]
    programs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(each.communicate(timeout=300)[0]) for each in programs)
    assert first == second and first["matches"][0]["author"] == "diarist"


def test_an_earlier_index_without_its_pointer_or_vectors_is_repaired(old, sample):
    (old / "kakite-index.json").unlink()
    next(old.rglob("vectors-*")).unlink()
    assert kakite.check(old, repair=True, jobs=1).ok
    must_work(old, sample)


def test_a_field_that_was_not_stored_takes_its_default():
    @dataclass(frozen=True)
    class Later(Settings):
        dialect: str = "none"
        inner: Settings = field(default_factory=lambda: Settings(seed=3))

    stored = flatten(Settings(seed=7))
    del stored["reading.encoding"]
    assert restore(Later, stored) == Later(seed=7)


@pytest.mark.parametrize("shards", [None, 2])
def test_the_tool_writes_a_small_index_that_works(tmp_path, sample, shards):
    release_index.write(archive := tmp_path / "new.tar.xz", shards)
    assert archive.stat().st_size < 1_000_000
    must_work(unpack(archive, tmp_path), sample)
