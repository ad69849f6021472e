import functools
import operator
import os
import threading
import time
from multiprocessing import active_children

import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from kakite.index.errors import Error, StorageError
from kakite.index.progress import Progress, progress, watching
from kakite.index.workers import Workers, with_a_helper

DIE_AT_ONCE = """
import os, sys
if "popen_loky" in " ".join(sys.orig_argv):
    try:
        os.remove(os.path.join(os.path.dirname(__file__), "pardon"))
    except OSError:
        os._exit(1)
"""


def test_results_come_in_order_from_other_processes_which_then_end():
    results = list(Workers(2).map(lambda n: (n * n, os.getpid()), range(30)))
    assert [square for square, _ in results] == [n * n for n in range(30)]
    assert os.getpid() not in {pid for _, pid in results}
    assert not any(psutil.pid_exists(pid) for _, pid in results)


def test_an_error_in_a_worker_is_the_same_error_here():
    class Missing(Error):
        def __init__(self, kind, number):
            super().__init__(f"{kind} {number}")
            self.number = number

    def fail(n):
        raise Missing("record", n)

    with pytest.raises(Missing, match=r"^record 0$") as caught:
        list(Workers(2).map(fail, range(9)))
    assert caught.value.number == 0


@pytest.mark.parametrize("jobs", [0, -1, "2", 2.5, True, 10**6])
def test_a_wrong_number_of_jobs_is_refused(jobs):
    with pytest.raises(Error, match="jobs must be"):
        Workers(jobs)


@pytest.mark.parametrize("run", [operator.call, Workers.apart])
def test_a_watcher_hears_of_each_stage_wherever_it_runs(run):
    heard = []
    with watching(heard.append):
        assert run(lambda n: sum(progress(range(n), "adding", n)), 5) == 10
    assert (heard[0], heard[-1]) == (Progress("adding", 0, 5), Progress("adding", 5, 5))


def test_blas_has_one_thread_wherever_the_work_runs_and_gets_the_others_back():
    def threads(_=None):
        import numpy  # noqa: F401

        return {each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]}

    threads()
    with threadpool_limits(2):
        before = threads()
        assert all(found <= {1} for jobs in (1, 2) for found in Workers(jobs).map(threads, "ab"))
        assert threads() == before


def test_a_worker_may_have_workers():
    assert Workers.apart(lambda items: list(Workers(2).map(abs, items)), [-1, -2]) == [1, 2]


@pytest.mark.parametrize("survivors", [0, 1])
def test_a_worker_that_dies_as_it_starts_is_an_error(tmp_path, monkeypatch, survivors):
    (tmp_path / "sitecustomize.py").write_text(DIE_AT_ONCE, "ascii")
    if survivors:
        (tmp_path / "pardon").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    heavy = functools.partial(operator.getitem, bytes(5_000_000))  # more than a pipe holds
    with pytest.raises(StorageError, match="worker process died"):
        list(Workers(2).map(heavy, range(10**5)))


def test_a_worker_that_dies_halfway_through_its_result_is_an_error():
    def die_while_sending(n):
        from multiprocessing.connection import Connection

        def send_half(self, data):
            os.write(self.fileno(), (10**6).to_bytes(4, "big") + bytes(100))
            os._exit(1)

        if n:
            time.sleep(600)  # the other worker lives, and keeps the pipe open
        if os.name == "nt":
            os._exit(1)  # pipes carry whole messages there
        Connection.send_bytes = send_half

    with pytest.raises(StorageError, match="worker process died"):
        list(Workers(2).map(die_while_sending, range(4)))
    assert not active_children()


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_a_helper_keeps_the_order(count):
    def slow(number):
        time.sleep(0.001 * (number % 3))
        return number

    assert with_a_helper(slow, str, range(count)) == list(map(str, range(count)))


@pytest.mark.parametrize("wrong", range(4))
def test_an_error_reaches_the_caller_from_either_thread_and_no_helper_stays(wrong):
    before = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        with_a_helper(lambda n: time.sleep(0.005) or n - wrong, lambda n: 1 / n, range(4))
    assert threading.active_count() <= before


def test_the_work_is_done_where_no_thread_can_start(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert with_a_helper(abs, str, [-1, -2, -3]) == ["1", "2", "3"]
