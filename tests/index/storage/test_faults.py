"""Kills, limits, other processes and damage. Whatever could end in a signal runs in a child."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import pytest

from kakite.index.errors import StorageError
from kakite.index.storage.folder import Folder

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and permissions")

COUNT = """
    from kakite.index.storage import database
    database.HEADROOM = (2**16,)
    def count_up(kind):
        with folder.writing() as writer:
            with folder.snapshot() as now:
                n = now.load("n")["n"] + 1 if now.has("n") else 1
            with getattr(writer, kind)() as change:
                change.attach("derived", bytes(n))
                for key in range(4):
                    change.put("t", key, bytes([n % 256]) * 3000 * n)
                change.save("n", {"n": n})
        return n
"""


def counted(folder):
    with folder.snapshot() as now:
        n = now.load("n")["n"] if now.has("n") else 0
        assert all(value == bytes([n % 256]) * 3000 * n for _, value in now.items("t"))
        assert folder.survey(now).problems == []
        return n


def output(process):
    text = process.communicate(timeout=120)[0]
    assert process.returncode == 0, text
    return text.strip()


def test_kills_leave_a_whole_state_and_no_litter(folder, spawn):
    script = """
    while True:
        for kind in ("transaction", "generation"):
            print(count_up(kind))
    """
    for trial in range(6):
        process = spawn(folder.path, COUNT + script)
        reported = int(process.stdout.readline())
        time.sleep(0.003 * trial)
        process.kill()
        reported = max([reported, *map(int, process.stdout.read().split())])
        process.wait()
        assert counted(folder) - reported in (0, 1)
    with folder.writing() as writer, writer.transaction() as change:
        change.save("last", {})  # a commit also clears the mark of one that was killed
    names = sorted(path.name.split("-")[0] for path in folder.path.glob("generation-*/*"))
    assert names == ["data.mdb", "derived", "lock.mdb"]


def test_a_second_writer_names_the_first_and_outlives_it(tmp_path, spawn):
    folder = Folder(tmp_path / "new")
    script = """
    with folder.writing(create=True) as writer, writer.generation():
        print(os.getpid())
        input()
    """
    process = spawn(folder.path, script)
    pid = process.stdout.readline().strip()
    with pytest.raises(StorageError, match=f"process {pid} on"), folder.writing(True, timeout=0.05):
        pass
    process.kill()
    process.wait()
    assert not folder.exists
    with folder.writing(create=True) as writer, writer.generation():
        pass
    assert len(list(folder.path.glob("generation-*"))) == 1


def test_readers_follow_two_writers_and_no_write_is_lost(folder, spawn):
    script = """
    for step in range(15):
        count_up("generation" if step % 5 == 4 else "transaction")
    """
    reader = """
    from kakite.index.storage import database
    database.HEADROOM = (2**16,)
    import time
    n = 0
    while n < 30:
        time.sleep(0.001)
        with folder.snapshot() as now:
            last, n = n, now.load("n")["n"] if now.has("n") else 0
            assert n >= last and folder.survey(now).problems == []
    """
    processes = [spawn(folder.path, text) for text in (reader, COUNT + script, COUNT + script)]
    while any(process.poll() is None for process in processes[1:]):
        counted(folder)
        time.sleep(0.005)
    assert [output(process) for process in reversed(processes)] == ["", "", ""]
    assert counted(folder) == 30


@posix
def test_limits_on_address_space_and_file_size(folder, spawn):
    script = """
    import resource
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
    count_up("transaction")
    for limit in (0, 100_000):
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, -1))
        for kind in ("transaction", "generation"):
            try:
                with folder.writing() as writer, getattr(writer, kind)() as change:
                    change.put("t", 9, bytes(1_000_000))
            except StorageError as error:
                print("space" in str(error))
    """
    assert output(spawn(folder.path, COUNT + script)).split() == ["True"] * 4
    assert counted(folder) == 1
    assert len(list(folder.path.glob("generation-*"))) == 1


@posix
def test_a_read_only_folder_can_be_read(folder, spawn):
    with folder.writing() as writer, writer.transaction() as change:
        change.put("t", 1, b"kept")
    script = """
    import filelock, lmdb, tempfile
    with tempfile.TemporaryDirectory() as scratch:
        lmdb.open(scratch).close()  # it imports more, which another user may be unable to read
    if os.getuid() == 0:
        os.setuid(65534)  # permissions do not bind root
    with folder.snapshot() as now:
        print(bytes(now.get("t", 1)))
    try:
        with folder.writing():
            pass
    except StorageError as error:
        print("cannot write" in str(error))
    """
    with tempfile.TemporaryDirectory() as name:
        shutil.copytree(folder.path, name, dirs_exist_ok=True)
        for path in [*Path(name).rglob("*"), Path(name)]:
            path.chmod(0o555 if path.is_dir() else 0o444)
        assert output(spawn(name, script)).split() == ["b'kept'", "True"]


DAMAGE = """
    import random, re, struct
    random.seed(0)
    with folder.writing() as writer:
        for step in range(3):
            with writer.transaction() as change:
                for key in range(step * 4, 16):
                    change.put("t", key, random.randbytes(5000 if key % 4 == 3 else 600))

    def read():
        try:
            with folder.snapshot() as now:
                return [(value := now.find("t", key)) and bytes(value) for key in range(20)]
        finally:
            folder.close()

    truth, refused = read(), 0

    def trial(path, original, damaged):
        global refused
        path.unlink() if damaged is None else path.write_bytes(damaged)
        try:
            assert read() == truth
        except StorageError:
            refused += 1
        path.write_bytes(original)

    def flip(data, at, bit):
        return data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :]

    for path in [folder.path / "kakite-index.json", *folder.path.glob("*/*.mdb")]:
        data = path.read_bytes()
        for damaged in (None, b"", data[:100], data[: len(data) // 2], bytes(len(data))):
            trial(path, data, damaged)
        for _ in range(20):
            trial(path, data, flip(data, random.randrange(len(data)), random.randrange(8)))

    (path,) = folder.path.glob("*/data.mdb")
    data = path.read_bytes()
    (size,) = struct.unpack_from("I", data, 40)
    for page in range(0, len(data.rstrip(bytes(1))), size):
        trial(path, data, data[:page] + bytes(size) + data[page + size :])
        for _ in range(4):
            trial(path, data, flip(data, page + random.randrange(32), random.randrange(8)))
    for meta in (0, size):
        for at in range(16, 152, 2):
            trial(path, data, flip(data, meta + at, random.randrange(5)))
    nodes = list(re.finditer(re.escape(struct.pack("IHH", 5008, 1, 16)), data))
    assert nodes
    for node in nodes:  # sizes and page numbers of values with pages of their own
        for at in (1, 2, 3, 24):
            trial(path, data, flip(data, node.start() + at, random.randrange(8)))
    assert read() == truth
    print(refused)
"""


def test_damage_gives_an_error_or_the_right_answer(folder, spawn):
    assert int(output(spawn(folder.path, DAMAGE))) > 50


def test_an_older_database_is_not_taken_for_the_newest(folder):
    (data,) = folder.path.glob("*/data.mdb")
    with folder.writing() as writer:
        for step in range(8):  # by now pages are reused, so the size gives nothing away
            older = data.read_bytes()
            with writer.transaction() as change:
                change.put("t", 1, bytes([step]))
    data.write_bytes(older.ljust(data.stat().st_size, b"\0"))
    with pytest.raises(StorageError, match="damaged"), folder.snapshot():
        pass


def test_reading_imports_neither_faiss_nor_filelock(folder, spawn):
    script = """
    import kakite.index.storage.catalogue
    with folder.snapshot():
        print({"faiss", "filelock"} & set(sys.modules))
    """
    assert output(spawn(folder.path, script)) == "set()"
