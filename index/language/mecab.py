"""Japanese words and their parts of speech, as arrays. The only module that talks to MeCab."""

import functools
import re
import threading
from collections.abc import Iterator
from pathlib import Path

import fugashi
import numpy as np
import unidic_lite
from numpy.typing import NDArray

from index.language.text import Words

DICTIONARY = f"unidic-lite {unidic_lite.VERSION}"

# MeCab leaks memory on calls above about 2,800 characters and crashes on much longer ones.
_CALL = re.compile(r".{1,2000}\Z|.{0,1999}[。！？\n]|.{1,2000}", re.DOTALL)
# Each word as its first byte, its end and its context id, which stands for the whole tag.
# An unknown word has its character class in front of the four digits of its id, because the
# dictionary gives unknown symbols (class 3) the id of a common noun.
_KNOWN, _UNKNOWN = "%ps,%pe,%phl,", "%ps,%pe,%t%phl,"
_UNKNOWN_SYMBOL = 3_5129
_LOCK = threading.Lock()  # a tagger is not thread-safe


@functools.cache
def tags() -> list[tuple[str, ...]]:
    """UniDic's tags: four levels of part of speech, conjugation type and form, then the rest."""
    lines = Path(unidic_lite.DICDIR, "left-id.def").read_text(encoding="utf-8").splitlines()
    return [tuple(line.partition(" ")[2].split(",")) for line in lines]


def words(text: str) -> Words:
    """Tag a text of any length. It must hold no lone surrogate."""
    text = text.replace("\0", " ")  # NUL would end MeCab's input
    start, end, tag = np.concatenate([np.empty((0, 3), np.intp), *_calls(text)]).T
    utf8 = np.frombuffer(text.encode(), np.uint8)
    character_at = np.zeros(len(utf8) + 1, np.intp)
    np.cumsum((utf8 & 0xC0) != 0x80, out=character_at[1:])
    tag = np.where(tag == _UNKNOWN_SYMBOL, _symbol(), tag % 10_000)
    return Words(character_at[start], character_at[end], tag)


def _calls(text: str) -> Iterator[NDArray[np.intp]]:
    offset = 0
    for part in _CALL.findall(text):
        with _LOCK:
            output = _tagger().parse(part)
        rows = np.fromstring(output, np.intp, sep=",").reshape(-1, 3)
        rows[:, :2] += offset
        offset += len(part.encode())
        yield rows


@functools.cache
def _symbol() -> int:
    return next(number for number, tag in enumerate(tags()) if tag[:2] == ("記号", "一般"))


@functools.cache
def _tagger() -> fugashi.GenericTagger:
    folder = Path(unidic_lite.DICDIR).as_posix()
    formats = f'-O "" -F "{_KNOWN}" -U "{_UNKNOWN}" -E ""'
    return fugashi.GenericTagger(f'-r "{folder}/mecabrc" -d "{folder}" {formats}')
