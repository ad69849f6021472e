"""What would fail on Windows, as far as the source shows it."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = [f for name in ("kakite", "retrieval", "index") for f in (ROOT / name).rglob("*.py")]
POSIX = {
    *("fcntl", "resource", "pwd", "grp", "termios", "os.fork", "os.getuid", "os.killpg"),
    *("os.pread", "os.pwrite", "os.statvfs", "os.setsid", "os.sched_getaffinity", "os.uname"),
    *("signal.SIGKILL", "signal.SIGHUP", "signal.SIGALRM", "signal.SIGPIPE", "signal.alarm"),
}
TEXT_CALLS = {"read_text": 0, "write_text": 1}  # the place of the encoding


def faults(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=names) if any(each.name in POSIX for each in names):
                yield node.lineno
            case ast.ImportFrom(module=module, names=names):
                if POSIX & {module, *(f"{module}.{each.name}" for each in names)}:
                    yield node.lineno
            case ast.Attribute(value=ast.Name(id=module), attr=name) if f"{module}.{name}" in POSIX:
                yield node.lineno
            case ast.Call(func=ast.Attribute(attr=name), args=given, keywords=named):
                modes = {each.value for each in given[:1] if isinstance(each, ast.Constant)}
                plain = name == "open" and modes & {"r", "w", "a", "x"}
                plain = plain or len(given) == TEXT_CALLS.get(name)
                if plain and "encoding" not in [each.arg for each in named]:
                    yield node.lineno


@pytest.mark.parametrize("line", ["import fcntl", "os.fork()", "p.read_text()", "p.open('w')"])
def test_such_lines_are_noticed(line):
    assert list(faults(line)) == [1]


def test_nothing_needs_posix_or_the_default_encoding():
    assert [(file, line) for file in SOURCES for line in faults(file.read_bytes())] == []
