"""What tests share: the command line, the bundled sample, and synthetic authors."""

import io
import json
import random
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

import kakite
from kakite.cli import main

SAMPLE = Path(kakite.__file__).parent / "sample"


class Result(NamedTuple):
    code: int
    out: str
    err: str

    def json(self):
        """One object for each line of a run that succeeded."""
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(monkeypatch):
    """`cli("query", path, "-", stdin="…")` runs a command in this process."""
    monkeypatch.setenv("KAKITE_TRACEBACK", "1")

    def run(*arguments, stdin=b"", encoding="utf-8"):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding))
        out = io.TextIOWrapper(io.BytesIO(), encoding, newline="", write_through=True)
        err = io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Result(ended.value.code, out.buffer.getvalue().decode(encoding), err.getvalue())

    return run


@pytest.fixture(scope="session")
def sample():
    """The folder with `known/`, `newcomer/` and `queries/`."""
    return SAMPLE


@pytest.fixture(scope="session")
def sample_documents():
    return list(kakite.read(SAMPLE / "known"))


@pytest.fixture(scope="session")
def sample_index(tmp_path_factory, sample_documents):
    """The path of an index of `known/`. Do not change it: take `own_index`."""
    path = tmp_path_factory.mktemp("sample") / "sample.kakite"
    kakite.build(path, sample_documents, jobs=1).close()
    return path


class Synthetic:
    """Japanese nonsense by any number of authors, each with their own seeded habits."""

    CHOICES = tuple(
        words.split()
        for words in (
            "しかし だが けれど そして それから やがて つまり ただ また さて でも すると",
            "私 僕 彼 彼女 自分 あの人 先生 母 父 友人 子供 わたし",
            "は が も こそ だけは さえ",
            "とても すこし 少し かなり やはり たぶん きっと ふと もう まだ すぐ ゆっくり",
            "駅で 町で 家で 川辺で 学校で 庭で 朝から 夜まで 昨日 きのう 今日 店先で",
            "本 手紙 傘 時計 写真 地図 荷物 新聞 切符 花 茶碗 帽子 鍵 鞄 絵 箱",
            "を などを ばかりを だけを まで",
            "見た 探した さがした 選んだ 買った 置いた 忘れた わすれた 眺めた 運んだ",
            "。 のだ。 のである。 のです。 らしい。 そうだ。 ようだ。 よ。 ね。 けど、 ので、 が、",
        )
    )

    def name(self, author):
        return f"author{author:02}"

    def text(self, author, characters=1500, seed="query"):
        """A new text by author number `author`. Each `seed` gives another."""
        habits, chance = random.Random(author), random.Random(f"{author} {seed}")
        slots = [
            (words, [habits.gammavariate(1.5, 1) for _ in words], habits.uniform(0, 0.4))
            for words in self.CHOICES
        ]
        text = ""
        while len(text) < characters:
            for place, (words, weights, commas) in enumerate(slots):
                if place not in (0, 3, 4) or chance.random() < 0.6:
                    text += chance.choices(words, weights)[0]
                    text += "、" * (place in (0, 2, 4) and chance.random() < commas)
            text += "\n" * (text.endswith("。") and chance.random() < 0.15)
        return text[:characters].strip()

    def documents(self, authors=12, each=4, characters=1500):
        """`each` works by a number of authors, or by those with the listed numbers."""
        return [
            kakite.Document(self.name(n), self.text(n, characters, work), group=f"work{n}-{work}")
            for n in (range(authors) if isinstance(authors, int) else authors)
            for work in range(each)
        ]


@pytest.fixture(scope="session")
def synthetic():
    return Synthetic()


@pytest.fixture(scope="session")
def synthetic_index(tmp_path_factory, synthetic):
    """The path of a calibrated index of author00 to author11. Do not change it."""
    path = tmp_path_factory.mktemp("synthetic") / "synthetic.kakite"
    kakite.build(path, synthetic.documents(), jobs=1).close()
    return path


@pytest.fixture
def own_index(tmp_path, synthetic_index):
    """The path of a copy of `synthetic_index`, free to change."""
    return Path(shutil.copytree(synthetic_index, tmp_path / "own.kakite"))
