"""Japanese: one spelling, no white space, and words from MeCab."""

import functools
import re
from types import MappingProxyType

import numpy as np
import regex

from kakite.index.language import canonical, mecab
from kakite.index.language.analysis import (
    CONTENT,
    FUNCTION,
    ROW_WIDTH,
    SYMBOL,
    Analysis,
    Canonical,
    Gap,
    Words,
    with_gaps,
)
from kakite.index.language.line_cache import LineCache
from kakite.index.language.mecab import Token
from kakite.index.language.spelling import FOLDED, modernise
from kakite.index.language.streams import Family, Stream, choice, digest, scramble, word
from kakite.index.language.text import BREAK, Mask, Places, code_points, covered, lengths, runs_of
from kakite.index.lazy import Memo, lazy

_USUAL = "ぁ-ゖゝゞァ-ヺーヽヾ一-鿿々a-z0-9"
# Letters that are not in their plain form. Marks and spaces are left to the gaps.
_UNUSUAL = re.compile(runs_of(rf"[^{_USUAL}\0-@\[-`{{-\x7f　-〄〈-〠！-／：-＠…―—・]"))
# A phrase in Latin letters. It is tried only where a word begins, or "www…" takes quadratic time.
_FOREIGN = re.compile(r"([a-z'](?<![a-z'].)[a-z']*+(?:[,.!?]? [a-z']++)++[.!?]*)")
_STRAIGHT = re.compile('(["＂][^"＂\0]{1,300}["＂])')  # only their order tells which one opens
_GAPS = regex.compile(f"({canonical.GAP}+)")
_WIDE = str.maketrans(",.!?;:“”()", "、。！？、、「」（）")
_JOINED = ("・", "-", "･", "＝", "/", "'", "\u200a")
_NARROWEST, _NEAR = 20, 4  # the least width of wrapped text, and the lines that show it
_WORD = 11  # the usual length up to which spaces part words or phrases, and not sentences
# The word classes that the mixed stream spells out (Inoue and Yamana 2013).
_SPELLED = ("動詞", "接続詞", "記号", "補助記号", "空白", "副詞", "形容詞", "感動詞")
_FUNCTION = ("助詞", "助動詞", "接続詞", "代名詞", "連体詞", "副詞", "感動詞", "接頭辞")
_DEPENDENT = ("非自立可能", "助動詞語幹")
_FORMAL = ("事", "物", "為", "訳", "筈", "所", "時", "方", "様", "侭", "内", "上", "積もり")
_FOLD = np.arange(0x3100, dtype=np.uint32)
_FOLD[list(FOLDED)] = list(FOLDED.values())
_FOLDABLE = frozenset(map(chr, FOLDED))


class Japanese(Analysis):
    views = MappingProxyType(
        {
            "style": (
                Family("characters", 1, 0.8),
                Family("characters", 2),
                Family("characters", 3),
                Family("words"),
                Family("words", 2),
                Family("masked", 2, 0.5),
                Family("clauses", 1, 0.4),
            ),
            "lexis": (Family("characters"), Family("characters", 2), Family("words")),
            "words": (Family("words"),),
            "grammar": (Family("grammar"), Family("grammar", 2), Family("grammar", 3)),
            "spellings": (Family("spellings"),),
            "usage": (Family("options"), Family("commas")),
            "conventions": (Family("gaps"), Family("cases")),
        }
    )
    version = mecab.DICTIONARY
    repeat, shingle = 5, 8
    encoding = "utf-16-le"
    sample = 10_000

    @staticmethod
    def suits(text: str) -> bool:
        """A tenth or more of the letters are kana."""
        points = code_points(text)
        kana = ((points >= 0x3041) & (points <= 0x30FF)) | ((points >= 0xFF66) & (points <= 0xFF9D))
        return bool(10 * kana.sum() > np.strings.isalpha(points.view("<U1")).sum())

    def canonicalise(self) -> Canonical:
        text = canonical.without_markup(self.text).sub(_UNUSUAL, canonical.plain_letters)
        text = text.sub(_FOREIGN, lambda _: "").sub(_STRAIGHT, lambda quoted: f"“{quoted[1:]}")
        text = canonical.without_numbers(text)
        parts = _GAPS.split(text.text)
        gaps = list(map(_WRITTEN.__getitem__, parts[1::2]))
        for at in _layout(parts):
            gaps[at] = Gap("")
        found = with_gaps(text, parts, gaps)
        return found._replace(form=modernise(found.form))

    def word_key(self) -> int:
        return digest(self.form.text.translate(FOLDED)) >> 32

    def tag(self, canonical: str) -> Words:
        if not (parts := mecab.tag(canonical, lambda lines: _ROWS(lines, self.lexicon))):
            return Words.of(b"")
        rows = np.concatenate(parts, dtype="<u8")
        return Words.of(rows[:, 1:].tobytes())._replace(entry=rows[:, 0].copy())

    def describe(self, number: int) -> tuple[str, str]:
        token = Token.parse(self._lines[number])
        return token.base, token.tag[0]

    @lazy
    def _lines(self) -> list[str]:
        return mecab.lines(self.form.text)

    @lazy
    def characters(self) -> Stream:
        at, points = np.arange(len(self.points) + 1), self.points
        folded = np.where(points < len(_FOLD), _FOLD.take(points, mode="clip"), points)
        return Stream(scramble(folded), at[:-1], at[1:])

    def published(self) -> tuple[Stream, Stream]:
        """Letters come from the one tagging pass, and symbols from the text as it was typed."""
        typed, words = code_points(self.text), self.found
        lettered = words.kind != SYMBOL
        start, end = self.typed(words.start[lettered], words.end[lettered])
        tag = words.tag[lettered]
        spelled = tag & np.uint64(1) == 1
        symbol = ~np.strings.isalnum(typed.view("<U1")) & (typed > 0x20)
        mixed, tags = np.zeros((2, len(typed)), np.uint64)
        at = np.flatnonzero(symbol | covered(start[spelled], end[spelled], len(typed)))
        mixed[at], tags[symbol] = scramble(typed.take(at)), _tag("補助記号")
        mixed[start[~spelled]], tags[start] = tag[~spelled], tag
        at = np.arange(len(typed))
        return Stream(mixed, at, at).only(mixed != 0), Stream(tags, at, at).only(tags != 0)


def _gap(typed: str) -> Gap:
    """A line end, a space or a symbol with no mark beside it ends a sentence."""
    if typed in _JOINED:
        return Gap("")
    marks = canonical.marks_of(typed) or "."
    written = marks.replace(".”", "”").translate(_WIDE)
    return canonical.gap(marks, written, typed.replace(BREAK, "\n"))


def _layout(parts: list[str]) -> list[int]:
    """The gaps that only lay the text out: the ends of wrapped lines, and spaces between words."""
    gaps = parts[1::2]
    found: list[int] = []
    feeds, spaces = gaps.count("\n"), gaps.count(" ") + gaps.count("　")
    if not feeds and spaces < _NEAR:
        return found
    ends = np.cumsum(lengths(parts))[1::2]
    if spaces >= _NEAR:
        at = np.flatnonzero([gap in (" ", "　") for gap in gaps])
        near = _around(np.diff(ends[at], prepend=-_NARROWEST), _NEAR // 2)
        found += at[near[:, _NEAR // 2] <= _WORD].tolist()
    if feeds:
        at = np.flatnonzero(["\n" in gap or BREAK in gap for gap in gaps])
        found += [n for n in at[_full(np.diff(ends[at], prepend=0))].tolist() if gaps[n] == "\n"]
    return found


def _full(widths: Places) -> Mask:
    """The lines that are as long as the longest near them, if several are."""
    near = _around(widths, _NEAR)
    longest = near[:, -3]
    full: Mask = (longest >= _NARROWEST) & (np.abs(widths - longest) <= 2 + longest // 20)
    return np.asarray(full & (near[:, -1] <= 1.2 * longest))


def _around(values: Places, reach: int) -> Places:
    """For each value, those within reach of it, rising."""
    at = np.add.outer(np.arange(len(values)), np.arange(-reach, reach + 1))
    return np.sort(values.take(at, mode="clip"), axis=1)


def _folded(text: str) -> str:
    return text if _FOLDABLE.isdisjoint(text) else text.translate(FOLDED)


@functools.cache
def _tag(name: str) -> int:
    """Odd for a class that is spelled out."""
    return digest(name) & ~1 | (name in _SPELLED)


def _row(line: str) -> bytes:
    surface, tag, lemma, base = Token.parse(line)
    tagged = word(_folded(surface), f"{tag[0]} {tag[1]}")
    kind, grammar, option = CONTENT, f"{tag[0]} {tag[5]}", 0
    if not any(map(str.isalnum, surface)):
        kind, grammar = SYMBOL, surface
    elif tag[0] in _FUNCTION or tag[1] in _DEPENDENT or lemma in _FORMAL:
        kind, grammar = FUNCTION, f"{lemma} {tag[0]} {tag[1]} {tag[5]}"
        option = choice(f"class {tag[0]} {tag[1]}", lemma)
    spelling = choice(f"{lemma} {tag[0]}", _folded(base))
    return Words.row(len(surface), kind, tagged, grammar, spelling, _tag(tag[0]), option)


_WRITTEN, _ROWS = Memo(_gap), LineCache(_row, ROW_WIDTH)
