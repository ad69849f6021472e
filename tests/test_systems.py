"""What differs between systems, in real processes. `.ci/windows quick` runs this on Windows."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile

import httpx
import pytest

import kakite
from tools.release_index import RELEASED

posix = pytest.mark.skipif(os.name != "posix", reason="Windows has neither fork nor these signals")

# It stops in an evaluation's first fold, whose index is then in the temporary folder, with two
# workers at work. First it undoes what a test runner in the background makes it ignore.
PAUSED = """
import ctypes, os, signal, sys, time, kakite, kakite.cli
from kakite.index.progress import watcher
from kakite.index.workers import Workers

signal.signal(signal.SIGINT, signal.default_int_handler)
if os.name == "nt":
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
else:
    signal.signal(signal.SIGHUP, signal.SIG_DFL)

def pause(progress):
    if progress.stage == "evaluating":
        for _ in Workers(2).map(time.sleep, [0, 600, 600]):
            print("ready", flush=True)

watcher.set(pause)
"""
COMMAND, LIBRARY = "kakite.cli.main()", "kakite.open(sys.argv[2]).evaluate()"
PRESS_CTRL_C = """
import ctypes, sys
system = ctypes.windll.kernel32
system.FreeConsole(), system.AttachConsole(int(sys.argv[1]))
system.SetConsoleCtrlHandler(None, True), system.GenerateConsoleCtrlEvent(0, 0)
"""


def kakite_in(folder, *arguments, stdin=b""):
    """A command between cp932 pipes, as in a Japanese Command Prompt."""
    environment = os.environ | {"PYTHONIOENCODING": "cp932"}
    command = [sys.executable, "-m", "kakite", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode("cp932")
    return done.stdout.decode("cp932")


def test_japanese_paths_and_pipes(tmp_path, sample):
    home = tmp_path / "ソース 表𠮷"  # ソ and 表 end in a backslash in cp932, and 𠮷 is not in it
    for old, new in {"diarist": "日記の人", "critic": "批評家", "pupil": "𠮷田"}.items():
        shutil.copytree(sample / "known" / old, home / "作品" / new)
    text = (sample / "queries" / "diarist.txt").read_text("utf-8").encode("cp932", "ignore")
    kakite_in(home, "build", "索引.kakite", "作品")
    answer = json.loads(kakite_in(home, "query", "索引.kakite", "-", "--format=json", stdin=text))
    assert answer["matches"][0]["author"] == "日記の人"
    assert {match["author"] for match in answer["matches"]} == {"日記の人", "批評家", "𠮷田"}
    kakite_in(home, "export", "索引.kakite", "--output", "控え.jsonl")
    assert "𠮷田" in {document.author for document in kakite.read(home / "控え.jsonl")}


def test_another_program_changes_an_index_that_is_being_served(tmp_path, sample, cli):
    """Windows can neither replace nor delete a file that the server has mapped."""
    with tarfile.open(RELEASED / "format-1.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    index, text = tmp_path / "index", (sample / "queries" / "diarist.txt").read_text("utf-8")
    command = [sys.executable, "-m", "kakite", "serve", index, "--port=0", "--no-token", "--jobs=1"]
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
    try:
        address = next(filter(None, (re.search(rb"http://[\d.:]+", n) for n in server.stderr)))
        with httpx.Client(base_url=address[0].decode(), trust_env=False, timeout=120) as client:
            for change, *arguments in (["upgrade"], ["refit"], ["remove", "diarist"]):
                before = client.post("/api/query", json={"text": text}).json()["matches"]
                done = cli(change, index, *arguments)
                assert done.code == 0, done.err
                after = client.post("/api/query", json={"text": text}).json()["matches"]
                assert {m["author"] for m in after} == {m["author"] for m in before} - {*arguments}
                assert not arguments or before[0]["author"] == "diarist"
            assert cli("check", index).code == 0
    finally:
        server.kill()
        server.communicate()


def end(process, ending):
    """Ctrl-C and a hang-up reach the workers too, as they do from a terminal."""
    if ending in ("terminate", "kill"):
        getattr(process, ending)()
    elif os.name == "posix":
        os.killpg(process.pid, signal.Signals[ending])
    else:
        subprocess.run([sys.executable, "-c", PRESS_CTRL_C, str(process.pid)], check=True)


@pytest.mark.parametrize(
    ("program", "ending", "code"),
    [
        pytest.param(COMMAND, "SIGINT", 130, id="ctrl-c"),
        pytest.param(COMMAND, "terminate", 143, id="terminate", marks=posix),
        pytest.param(COMMAND, "SIGHUP", 129, id="hang-up", marks=posix),
        pytest.param(LIBRARY, "kill", None, id="kill"),
    ],
)
def test_no_text_or_worker_outlasts_the_program(tmp_path, sample_index, program, ending, code):
    running = subprocess.Popen(
        [sys.executable, "-c", PAUSED + program, "evaluate", sample_index],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # a console of its own
    )
    try:
        assert running.stdout.readline().strip() == b"ready", running.stderr.read()
        assert list(tmp_path.rglob("data.mdb"))
        end(running, ending)
        _, said = running.communicate(timeout=120)  # every child holds these pipes until it ends
    finally:
        running.kill()
    assert not list(tmp_path.iterdir())
    assert code in (None, running.returncode)
    assert not said or ending in ("SIGHUP", "kill")  # then loky's tracker may speak


def test_the_users_thread_counts_are_left_alone(sample, tmp_path):
    program = """
import sys, faiss, scipy.linalg, sklearn.neighbors, threadpoolctl, kakite
threadpoolctl.threadpool_limits(2)
before = threadpoolctl.threadpool_info()
with kakite.build(sys.argv[1], kakite.read(sys.argv[2]), jobs=1) as index:
    for method in ("default", "knn"):
        index.query("猫がいる。", method=method)
after = {each["filepath"]: each for each in threadpoolctl.threadpool_info()}
assert before and all(each == after[each["filepath"]] for each in before), after
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "i", sample / "known"], check=True)


@posix
def test_a_child_forked_during_a_query_can_ask_too(sample, sample_index):
    program = """
import faulthandler, os, pathlib, sys, threading, time, kakite
index, text = kakite.open(sys.argv[1]), pathlib.Path(sys.argv[2]).read_text("utf-8")
expected, done = index.query(text).matches, threading.Event()

def ask():
    while not done.is_set():
        index.query(text)

threading.Thread(target=ask).start()
codes = []
while len(codes) < 12 and not any(codes):
    time.sleep(0.01)
    if not os.fork():
        faulthandler.dump_traceback_later(60, exit=True)
        own = index if len(codes) % 2 else kakite.open(sys.argv[1])
        os._exit(own.query(text).matches != expected)
    codes.append(os.wait()[1])
done.set()
sys.exit(any(codes))
"""
    arguments = sample_index, sample / "queries" / "diarist.txt"
    subprocess.run([sys.executable, "-c", program, *arguments], check=True, timeout=300)
