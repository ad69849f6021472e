"""Japanese words and their parts of speech. The only module that talks to MeCab."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self

import fugashi
import unidic_lite

from kakite.index.locks import Lock

DICTIONARY = f"unidic-lite {unidic_lite.VERSION}"

# MeCab leaks memory on calls above about 2,800 characters and crashes on much longer ones.
_CALL = re.compile(r".{1,2000}\Z|.{0,1999}[。！？\n]|.{1,2000}", re.DOTALL)
# The context id stands for the whole tag, and with the cost it tells a known word. An unknown word
# has its character class in front of the id's four digits, because the dictionary gives unknown
# symbols (class 3) a noun's id.
_WORD, _LEMMA = r"%phl\\t%c\\t%m", r"\\t%F\\t[7,10]"
_UNKNOWN = r'-U "%t%phl\\t\\t%m\\t\\t\\n"'
_FULL, _BRIEF = (rf'-F "{known}\\n" {_UNKNOWN}' for known in (_WORD + _LEMMA, _WORD))
_EVERY_ENTRY = f"--all-morphs {_FULL}"
_UNKNOWN_SYMBOL = 3_5129
_LOCK = Lock()  # a tagger is not thread-safe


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
    with _LOCK:
        found: str = _tagger(_FULL).parse(surface)
        if not found.startswith(start):
            found = _tagger(_EVERY_ENTRY).parse(surface)
    return next(each for each in reversed(found.split("\n")) if each.startswith(start))


def tag(text: str, formats: str = _BRIEF) -> Iterator[str]:
    """Part by part, a line for each word. The text must hold no NUL or lone surrogate.

    Spaces, tabs and line feeds are dropped. A line always means one word, so callers cache it.
    To print each lemma would take half as long as the tagging, so `Token.parse` looks it up.
    """
    for part in _CALL.findall(text):
        with _LOCK:
            found = _tagger(formats).parse(part)
        yield found[:-1]


def lines(text: str) -> list[str]:
    """For `Token.parse`, with the lemmas."""
    return "".join(tag(text, _FULL)).split("\n")[:-1]


@functools.cache
def _contexts() -> list[str]:
    return Path(unidic_lite.DICDIR, "left-id.def").read_text(encoding="utf-8").splitlines()


@functools.cache
def _context_tag(number: str) -> tuple[str, ...]:
    if int(number) == _UNKNOWN_SYMBOL:
        return "記号", "一般", "*", "*", "*", "*"
    return tuple(_contexts()[int(number) % 10_000].partition(" ")[2].split(","))


@functools.cache
def _tagger(formats: str) -> fugashi.GenericTagger:
    folder = Path(unidic_lite.DICDIR).as_posix()
    formats += ' -O "" -E "."'  # the end keeps the last line feed
    return fugashi.GenericTagger(f'-r "{folder}/mecabrc" -d "{folder}" {formats}')
