"""Open files: how many, for how long, and in a forked child."""

import sys
import threading
import time

import pytest

from kakite.index.storage import pool
from kakite.index.storage.folder import Folder
from kakite.index.storage.pointer import read_pointer
from kakite.index.storage.writer import COMMITTING


def put(folder, key, value):
    with folder.writing() as writer, writer.transaction() as change:
        change.put("t", key, value)


def is_open(folder):
    return any(each.folder.startswith(str(folder.path)) for each in list(pool._open.values()))


def test_an_idle_file_is_let_go_where_others_could_not_delete_it(folder, monkeypatch):
    monkeypatch.setattr(pool, "LINGER", 0.05)
    put(folder, 1, b"kept")
    with folder.snapshot() as now:
        with folder.snapshot():
            pass
        time.sleep(0.15)
        assert is_open(folder) and now.get("t", 1) == b"kept"
    deadline = time.monotonic() + 30
    while is_open(folder) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not is_open(folder)


def test_a_generation_that_another_program_has_read_is_deleted(folder, spawn):
    script = """
    while True:
        with folder.snapshot() as now:
            print(now.count("t"))
        input()
    """
    other = spawn(folder.path, script)
    for count in range(3):
        assert int(other.stdout.readline()) == count
        with folder.writing() as writer, writer.generation(erase=True) as new:
            for key in range(count + 1):
                new.put("t", key, b"new")
        assert len(list(folder.path.glob("generation-*"))) == 1
        print(file=other.stdin, flush=True)


def test_a_file_is_about_as_long_as_its_data(folder):
    for key in range(20):
        put(folder, key, bytes(100_000))
    with folder.snapshot():
        (data,) = folder.path.glob("*/data.mdb")
        assert 2_000_000 < data.stat().st_size < 3_500_000


def test_an_index_opens_while_another_program_grows_its_map(folder, spawn):
    script = """
    from kakite.index.storage import database
    database.HEADROOM = (0,)
    for key in range(40):
        with folder.writing() as writer, writer.transaction() as change:
            change.put("t", key, bytes([key]) * 200_000)
    """
    writer, count = spawn(folder.path, script), 0
    while count < 40:
        assert not writer.poll()
        with folder.snapshot() as now:
            count = now.count("t")
            assert not count or now.get("t", count - 1)[-1] == count - 1
        folder.close()
        time.sleep(0.002)


def test_the_lock_of_a_writer_killed_inside_lmdb_is_never_waited_for(folder, spawn):
    script = """
    from kakite.index.storage.database import Database
    def stop_inside(self, changes):
        with self._env.begin(write=True):
            print("inside")
            input()
    Database.write = stop_inside
    with folder.writing() as writer, writer.transaction() as change:
        change.put("t", 2, b"lost")
    """
    put(folder, 1, b"old")
    with folder.snapshot() as before:  # which keeps LMDB from making its locks anew
        killed = spawn(folder.path, script)
        killed.stdout.readline()
        killed.kill()
        killed.wait()
        put(folder, 3, b"new")
        assert read_pointer(folder.path).generation != before.generation
    with folder.snapshot() as now:
        assert {key: bytes(value) for key, value in now.items("t")} == {1: b"old", 3: b"new"}
    assert not list(folder.path.glob(f"*/{COMMITTING}"))


def test_a_folder_may_be_collected_in_the_closing_thread_as_it_starts(
    folder, tmp_path, monkeypatch
):
    put(folder, 1, b"kept")
    dropped, ended, start = [Folder(tmp_path / "other")], [], threading.Thread.start

    def start_after_a_collection(thread):
        collector = threading.Thread(target=dropped.clear, daemon=True)
        start(collector)
        collector.join(10)
        ended.append(not collector.is_alive())

    monkeypatch.setattr(pool, "LINGER", 0.05)
    monkeypatch.setattr(pool, "_closer", None)
    monkeypatch.setattr(threading.Thread, "start", start_after_a_collection)
    with folder.snapshot():
        pass
    assert ended == [True]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
def test_a_child_forked_during_other_threads_reads_can_read(folder, spawn):
    script = """
    import signal, threading, time
    def read():
        with folder.snapshot() as now:
            assert now.get("t", 1) == b"kept"
    def busy():
        while True:
            read()
            time.sleep(0)
    for _ in range(2):
        threading.Thread(target=busy, daemon=True).start()
    for _ in range(20):
        if not (child := os.fork()):
            signal.alarm(20)
            read(), folder.close(), read()
            os._exit(0)
        print(os.waitpid(child, 0)[1], end=" ", flush=True)
    os._exit(0)
    """
    put(folder, 1, b"kept")
    assert spawn(folder.path, script).communicate(timeout=120)[0].split() == ["0"] * 20
