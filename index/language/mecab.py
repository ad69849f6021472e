"""Japanese words and their parts of speech, from MeCab."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import unidic_lite

from kakite.index.language.libmecab import Model
from kakite.index.workers import with_a_helper

T = TypeVar("T")

DICTIONARY = f"unidic-lite {unidic_lite.VERSION}"

# MeCab leaks memory on calls above about 2,800 characters and crashes on much longer ones. Shorter
# parts let two threads share a page of text.
_CALL = re.compile(r".{1,1100}\Z|.{0,1099}[。！？\n]|.{1,1100}", re.DOTALL)
# The context id stands for the whole tag, and with the cost it tells a known word. An unknown word
# has its character class in front of the id's four digits, because the dictionary gives unknown
# symbols (class 3) a noun's id.
_WORD, _LEMMA, _UNKNOWN = r"%phl\t%c\t%m", r"\t%F\t[7,10]", r"%t%phl\t\t%m\t\t\n"
_UNKNOWN_SYMBOL = 3_5129


class Token(NamedTuple):
    """`tag` is UniDic's: four levels of part of speech, conjugation type and form, then the rest.

    `base` is the dictionary form in the writer's spelling, and `lemma` in the usual one.
    """

    surface: str
    tag: tuple[str, ...]
    lemma: str
    base: str

    @classmethod
    def parse(cls, line: str) -> Self:
        if line.count("\t") == 2:
            line = _in_full(line)
        number, _, surface, lemma, base, *_ = f"{line}\t".split("\t")  # %F leaves out a *
        return cls(surface, _context_tag(number), lemma or surface, base or surface)


def _in_full(line: str) -> str:
    """Most words are read alike when alone. Of entries that tie, MeCab takes the last."""
    surface, start = line.rpartition("\t")[2], f"{line}\t"
    found = _model(_WORD + _LEMMA).parse(surface)
    if not found.startswith(start):
        found = _model(_WORD + _LEMMA, "--all-morphs").parse(surface)
    return next(each for each in reversed(found.split("\n")) if each.startswith(start))


def tag(text: str, read: Callable[[str], T]) -> list[T]:
    """What is `read` from each part's lines, one for each word. The text must hold no NUL or lone
    surrogate. Spaces, tabs and line feeds are dropped.

    A line always means one word, so callers cache it. To print each lemma would take half as long
    as the tagging, so `Token.parse` looks it up.
    """
    return with_a_helper(_model(_WORD).parse, read, _CALL.findall(text))


def lines(text: str) -> list[str]:
    """For `Token.parse`, with the lemmas."""
    return "".join(map(_model(_WORD + _LEMMA).parse, _CALL.findall(text))).split("\n")[:-1]


@functools.cache
def _contexts() -> list[str]:
    return Path(unidic_lite.DICDIR, "left-id.def").read_text(encoding="utf-8").splitlines()


@functools.cache
def _context_tag(number: str) -> tuple[str, ...]:
    if int(number) == _UNKNOWN_SYMBOL:
        return "記号", "一般", "*", "*", "*", "*"
    return tuple(_contexts()[int(number) % 10_000].partition(" ")[2].split(","))


@functools.cache
def _model(word: str, *options: str) -> Model:
    folder = Path(unidic_lite.DICDIR).as_posix()
    formats = "-O", "", "-F", rf"{word}\n", "-U", _UNKNOWN, "-E", ""
    return Model(["-r", f"{folder}/mecabrc", "-d", folder, *formats, *options])
