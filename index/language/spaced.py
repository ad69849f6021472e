"""Languages other than Japanese: words found without a dictionary."""

import re
import struct
from types import MappingProxyType

import numpy as np
import regex

from kakite.index.language import canonical
from kakite.index.language.analysis import (
    CONTENT,
    SYMBOL,
    Analysis,
    Canonical,
    Gap,
    Words,
    with_gaps,
)
from kakite.index.language.streams import Family, Stream, choice, digest, word
from kakite.index.language.text import BREAK, Mask, Rewritten, code_points, runs_of
from kakite.index.lazy import Memo, lazy

_MARKS = '",.!?;:…—()'
# Thai, Lao, Myanmar, Khmer, kana and Chinese have no spaces: each character is a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\U00020000-\U0003ffff"
_PARTS = re.compile(f"[^ {_MARKS}{_UNSPACED}]+|.")
_UNUSUAL = re.compile(runs_of(f"[^\0-\x7f\u0900-\u0dff\u2010-\u2027{_UNSPACED}\uac00-\ud7af]"))
_GAPS = regex.compile(rf"((?! [\p{{L}}\p{{M}}\p{{N}}]){canonical.GAP}+)")
# What a page break or a tokeniser leaves within a word: "exam- ple", "do n't", "John 's".
_SPLIT_WORD = re.compile(r"(-(?<=[a-z]{2}-) (?=[a-z]{2})| (?=n['’]t\b|['’](?:s|d|ll|m|re|ve)\b))")
_HYPHEN = re.compile(r"[-‐‑]\n?")
_APOSTROPHE = re.compile(r"\\*['’‘´`]+")  # a program may have escaped or doubled it
# What writers and editions of one language spell in more than one way.
_VARYING = re.compile(r"'|(?<=(.))\1+|(?<=..o)u(?=r)")
# Letters that a scanner, a second keyboard or someone who dodges a filter takes for each other.
_LATIN, _CYRILLIC = "aceijopsxy", "асеіјорѕху"
_ALPHABETS = (
    (re.compile("[a-z]"), re.compile(rf"\b[a-z{_CYRILLIC}]++\b"), str.maketrans(_CYRILLIC, _LATIN)),
    (re.compile("[а-џ]"), re.compile(rf"\b[а-џ{_LATIN}]++\b"), str.maketrans(_LATIN, _CYRILLIC)),
)
_ALPHABETS_END = 0x900  # past Latin, Greek, Cyrillic, Hebrew and Arabic
_TELLING, _SAME_LANGUAGE = 20, 0.4
_MASKED = digest("word")


class Spaced(Analysis):
    views = MappingProxyType(
        {
            "style": (
                Family("characters", 2),
                Family("characters", 3),
                Family("characters", 4),
                Family("words", 1, 1.4),
                Family("words", 2),
                Family("masked", 2, 0.5),
                Family("clauses", 1, 0.5),
            ),
            "lexis": (Family("characters", 4), Family("words"), Family("words", 2, 0.6)),
            "usage": (Family("commas"),),
            "words": (Family("words"),),
            "grammar": (Family("grammar"), Family("grammar", 2), Family("grammar", 3)),
            "spellings": (Family("spellings"),),
            "conventions": (Family("gaps"), Family("cases")),
        }
    )
    worth = MappingProxyType({"lexis": 2.2, "spellings": 0.2})
    version = "1"
    repeat, shingle = 12, 18
    sample = 16_000
    needs_common_words = True

    @staticmethod
    def suits(text: str) -> bool:
        return True

    def canonicalise(self) -> Canonical:
        text = canonical.without_markup(self.text).sub(_UNUSUAL, canonical.plain_letters)
        text = canonical.without_numbers(text.sub(_SPLIT_WORD, lambda _: ""))
        text = _unstretched(text._replace(text=_in_one_alphabet(text.text.lower())))
        parts = _GAPS.split(text.text)
        return with_gaps(text, parts, list(map(_WRITTEN.__getitem__, parts[1::2])))

    def tag(self, canonical: str) -> Words:
        return Words.of(b"".join(map(_ROWS.__getitem__, _PARTS.findall(canonical))))

    def speaks(self) -> bool:
        """It has nearly half of the usual share of common words, or too few words to tell."""
        words = np.count_nonzero(self.found.kind != SYMBOL)
        usual = self.common.share * words
        return bool(usual < _TELLING or words - self.content.sum() >= _SAME_LANGUAGE * usual)

    @lazy
    def content(self) -> Mask:
        """All but the common words."""
        at = np.searchsorted(self.common.keys, self.found.grammar)
        common = np.append(self.common.keys, np.uint64(0)).take(at) == self.found.grammar
        rare: Mask = ~common & (self.found.kind != SYMBOL)
        return rare

    @lazy
    def masked(self) -> Stream:
        return self._of_words(np.where(self.content, np.uint64(_MASKED), self.found.grammar))

    def published(self) -> tuple[Stream, Stream]:
        """Without a tagger, a common word stands for itself."""
        stream = Stream(self.masked.value, *self.typed(self.found.start, self.found.end))
        return stream, stream


def _in_one_alphabet(text: str) -> str:
    """Look-alike letters in the text's commoner alphabet, in words that are not of the other."""
    if text.isascii() or not all(letter.search(text) for letter, _, _ in _ALPHABETS):
        return text
    _, words, folded = max(_ALPHABETS, key=lambda each: len(each[0].findall(text)))
    return words.sub(lambda found: found[0].translate(folded), text)


def _unstretched(text: Rewritten) -> Rewritten:
    """A letter of an alphabet that stands three times or more, as in "sooo", is kept once."""
    points = code_points(text.text)
    at = np.flatnonzero((points[2:] == points[1:-1]) & (points[2:] == points[:-2]))
    at = at[np.strings.isalpha(points[at].view("<U1")) & (points[at] < _ALPHABETS_END)]
    if not len(at):
        return text
    extra = np.r_[at + 1, at + 2]
    return Rewritten(str(np.delete(points, extra).data, "utf-32-le"), np.delete(text.origin, extra))


def _gap(typed: str) -> Gap:
    if _HYPHEN.fullmatch(typed):  # to-day, or a word broken at the end of a line
        return Gap("")
    if _APOSTROPHE.fullmatch(typed):
        return Gap("'", struct.pack("<3Q", choice("apostrophe", typed), 0, 0))
    marks = "".join(dict.fromkeys(canonical.marks_of(typed).replace("”", "“")))
    flowing = re.sub(r"\n\s*\n\s*", "¶", typed.replace(BREAK, "\n\n")).replace("\n", " ")
    return (
        Gap(" ")
        if flowing == " "
        else canonical.gap(marks, marks.replace("“", '"') or " ", flowing)
    )


def _row(part: str) -> bytes:
    bare = _VARYING.sub("", part).replace("z", "s")
    kind = SYMBOL if part in _MARKS else CONTENT
    spelling = (part != " ") * choice(bare, part)
    return Words.row(len(part), kind, word(part), part.replace("'", ""), spelling, 0, 0)


_WRITTEN, _ROWS = Memo(_gap), Memo(_row)
