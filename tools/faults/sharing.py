"""Four readers and two writers at once: as processes, and as threads that share one Index."""

import itertools
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import kakite
from tools.faults.child import started
from tools.faults.scene import Scene, judged, question, tidy

Role = Callable[[kakite.Index, float], Counter[str]]
_WRITERS = ("first", "second")


def processes(scene: Scene, seconds: int, _: random.Random) -> Iterator[str]:
    def play(path: Path) -> list[Counter[str]]:
        with ExitStack() as stack:
            children = [stack.enter_context(started(_alone, r, path, seconds)) for r in _roles()]
            return [child.hear(seconds) for child in children]

    yield judged(_trial, scene, play)


def threads(scene: Scene, seconds: int, _: random.Random) -> Iterator[str]:
    def play(path: Path) -> list[Counter[str]]:
        with started(_together, path, seconds) as child:
            return list(child.hear(seconds))

    yield judged(_trial, scene, play)


def _trial(scene: Scene, play: Callable[[Path], list[Counter[str]]]) -> str:
    with scene.copy() as path:
        done: Counter[str] = sum(play(path), Counter())
        with kakite.open(path) as index:
            assert _written(index) == [done.pop(name) for name in _WRITERS], "a lost write"
            assert index.check().ok
        tidy(path)
    return "no error and no lost write: " + ", ".join(f"{n:,} {what}" for what, n in done.items())


def _roles() -> list[Role]:
    return [*[_read] * 4, *(partial(_write, name) for name in _WRITERS)]


def _alone(_: object, role: Role, path: Path, seconds: int) -> Counter[str]:
    with kakite.open(path, jobs=1) as index:
        return role(index, seconds)


def _together(_: object, path: Path, seconds: int) -> list[Counter[str]]:
    with kakite.open(path, jobs=1) as index, ThreadPoolExecutor(len(_roles())) as pool:
        return list(pool.map(lambda role: role(index, seconds), _roles()))


def _read(index: kakite.Index, seconds: float) -> Counter[str]:
    done, seen, end = Counter[str](), [0, 0], time.monotonic() + seconds
    while not done or time.monotonic() < end:
        last, seen = seen, _written(index)
        assert all(a <= b for a, b in zip(last, seen, strict=True)), "an older state came back"
        method = ("default", "tankard")[done["queries"] % 2]
        assert "diarist" in [
            each.author for each in index.query(question(), 20, method=method).matches
        ]
        if done["queries"] % 10 == 0:
            assert (health := index.check()).ok, health.problems
            done["checks"] += 1
        done["queries"] += 1
        time.sleep(0.04)
    return done


def _write(name: str, index: kakite.Index, seconds: float) -> Counter[str]:
    """Each step gives two authors one more text each."""
    done, end = Counter[str](), time.monotonic() + seconds
    for step in itertools.count(1):
        authors = f"{name} a", f"{name} b", f"{name} guest"
        index.add([kakite.Document(each, f"{each}が{step}回目に書いた。") for each in authors])
        index.rename(authors[2], f"{name} leaving")
        index.remove(f"{name} leaving")
        done.update({name: 1, "adds, renames and removals": 3})
        if step % 5 == 1:
            index.refit()
            done["refits"] += 1
        if time.monotonic() > end:
            break
        time.sleep(0.1)
    return done


def _written(index: kakite.Index) -> list[int]:
    counts = Counter({each.author: each.documents for each in index.authors()})
    assert all(counts[f"{name} a"] == counts[f"{name} b"] for name in _WRITERS), "half a change"
    return [counts[f"{name} a"] for name in _WRITERS]
