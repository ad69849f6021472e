"""Load `kakite serve` with queries during an add, and compare it with the Python API.

    python tools/load_test.py INDEX QUERIES

It works on a copy of the index, with a server of its own on a free loopback port. It exits with 1
if any request fails, or if the throughput is under 0.7 of the Python API's on an idle machine.
"""

import argparse
import http.client
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import kakite

FLOOR = 0.7
_NEWCOMERS, _SENTENCES = 50, 200  # in each add, and for each of them


class Server:
    def __init__(self, port: int) -> None:
        self.port = port
        self.errors: list[str] = []

    def post(self, path: str, bodies: list[object]) -> None:
        """One client, on one connection."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)) as client:
            for body in bodies:
                try:
                    data = json.dumps(body, ensure_ascii=False).encode()
                    client.request("POST", path, data, {"Content-Type": "application/json"})
                    response = client.getresponse()
                    content = response.read()
                    if response.status != 200:
                        self.errors.append(f"{path}: {response.status} {content[:200]!r}")
                except (OSError, http.client.HTTPException) as error:
                    self.errors.append(f"{path}: {error!r}")
                    client.close()


@contextmanager
def serving(index: Path) -> Iterator[Server]:
    command = [sys.executable, "-m", "kakite", "serve", str(index), "--port", "0", "--no-token"]
    environment = {key: value for key, value in os.environ.items() if key != "KAKITE_TOKEN"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment) as process:
        assert process.stderr is not None
        log = threading.Thread(target=shutil.copyfileobj, args=(process.stderr, sys.stderr.buffer))
        try:
            line = process.stderr.readline().decode(errors="replace")
            if not (found := re.search(r"http://127\.0\.0\.1:(\d+)", line)):
                raise SystemExit(f"the server did not start: {line}")
            process.stderr.readline()  # how to stop it
            log.start()
            yield Server(int(found[1]))
        finally:
            process.terminate()
            if log.is_alive():
                log.join()


@contextmanager
def adding(server: Server, sentences: list[str], chance: random.Random) -> Iterator[list[int]]:
    """One add after another for as long as the block lasts. Each appends its size to the list."""
    stop, added = threading.Event(), list[int]()

    def add() -> None:
        while not stop.is_set():
            names = [f"newcomer {chance.getrandbits(64):x}" for _ in range(_NEWCOMERS)]
            texts = ["".join(chance.choices(sentences, k=_SENTENCES)) for _ in names]
            documents = [{"author": a, "text": t} for a, t in zip(names, texts, strict=True)]
            server.post("/api/add", [{"documents": documents}])
            added.append(len(documents))

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(add)
        try:
            yield added
        finally:
            stop.set()
            running.result()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(index: kakite.Index, server: Server, texts: list[str], clients: int) -> bool:
    def by_python() -> None:
        for text in texts:
            index.query(text).to_dict()

    def by_http() -> None:
        bodies: list[object] = [{"text": text, "k": 10} for text in texts]
        shares = [bodies[client::clients] for client in range(clients)]
        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(server.post, ["/api/query"] * clients, shares))

    known = "".join(each.text[:5000] for each in itertools.islice(index.documents(), 200))
    sentences, chance = re.findall(r"(?s).{1,100}?[。.!?\n]", known), random.Random(0)
    candidates = index.info().candidates
    by_python()  # so that no run pays for reading the index from disk
    taken = {"python": seconds(by_python), "http": seconds(by_http)}
    with adding(server, sentences, chance) as added:
        taken["http_during_add"] = seconds(by_http)
    with adding(server, sentences, chance):
        taken["python_during_add"] = seconds(by_python)
    ratio = taken["python"] / taken["http_during_add"]
    report = {
        "candidates": candidates,
        "requests": len(texts),
        "clients": clients,
        "candidates_added": sum(added),
        "errors": len(server.errors),
        "first_errors": server.errors[:5],
        "queries_per_second": {name: round(len(texts) / each, 1) for name, each in taken.items()},
        "ratio": round(ratio, 2),
        "ratio_both_idle": round(taken["python"] / taken["http"], 2),
        "ratio_both_during_add": round(taken["python_during_add"] / taken["http_during_add"], 2),
    }
    print(json.dumps(report, indent=2))
    return not server.errors and ratio >= FLOOR


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("index", type=Path)
    parser.add_argument("queries", type=Path, help="a table or folder of texts")
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--clients", type=int, default=8)
    given = parser.parse_args()
    readable = (query.text for query in kakite.read_queries(given.queries) if query.error is None)
    texts = list(itertools.islice(itertools.cycle(readable), given.requests))
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(given.index, Path(scratch, "load.kakite")))
        with kakite.open(copy) as index, serving(copy) as server:
            return 0 if measure(index, server, texts, given.clients) else 1


if __name__ == "__main__":
    sys.exit(main())
