"""What an analyser must give, and the streams that follow from it."""

import functools
import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kakite.index.language.line_cache import Lexicon
from kakite.index.language.streams import Family, Stream, choice, digest, either, scramble
from kakite.index.language.text import (
    Keys,
    Mask,
    Places,
    Rewritten,
    code_points,
    covered,
    spans,
)
from kakite.index.lazy import lazy

SYMBOL, FUNCTION, CONTENT = range(3)
ROW_WIDTH = 7
_ROW = struct.Struct(f"<{ROW_WIDTH}Q")
_BOUNDARY = digest("boundary")
_PAUSES, _STOPS = code_points("、。,.!?"), code_points("。.!?")
_COMMAS = code_points("、,")
# Runs of so many `repeat`s in length, so many times within the window. A short one recurs by style.
_REPEATS, _WINDOW = ((1, 5), (2, 3)), 500
_CASES = np.array(
    [
        [choice(f"case {place}", case) for case in ("a", "Aa", "AA", "ａ")]
        for place in ("within", "first", "alone", "first alone", "digit")
    ],
    np.uint64,
)


class Words(NamedTuple):
    """Word i covers the canonical text from `start[i]` to `end[i]`, and is of a `kind`: SYMBOL,
    FUNCTION or CONTENT. The rest are hashes: of the `word`, of what the `grammar` view keeps of
    it, of its `spelling` as a choice, of its part of speech or `tag`, and of the word as a choice
    among those of its class. A tagger's words have the key of their `entry` in a lexicon too.
    """

    start: Places
    end: Places
    kind: Keys
    word: Keys
    grammar: Keys
    spelling: Keys
    tag: Keys
    option: Keys
    entry: Keys | None = None

    @staticmethod
    def row(
        length: int, kind: int, word: int, grammar: str, spelling: int, tag: int, option: int
    ) -> bytes:
        return _ROW.pack(length, kind, word, digest(grammar), spelling, tag, option)

    @classmethod
    def of(cls, rows: bytes | memoryview) -> Self:
        """From the rows of all the parts of a text. A part with no spelling is no word."""
        table = np.frombuffer(rows, "<u8").reshape(-1, ROW_WIDTH)
        length = table[:, 0].astype(np.intp)
        end = np.cumsum(length)
        if not table[:, 4].all():
            at = table[:, 4].nonzero()[0]
            table, length, end = table.take(at, axis=0), length.take(at), end.take(at)
        return cls(end - length, end, *np.ascontiguousarray(table[:, 1:].T))

    def entries(self) -> Keys:
        """The distinct words' keys and rows."""
        if self.entry is None:
            return np.empty((0, 1 + ROW_WIDTH), np.uint64)
        keys, at = np.unique(self.entry, return_index=True)
        start, end, *hashes = (np.asarray(column).take(at) for column in self[:-1])
        return np.column_stack([keys, (end - start).astype(np.uint64), *hashes])


@dataclass(frozen=True)
class CommonWords:
    """For an analyser that has no tagger: the rising `keys` of the words that most authors use,
    and the usual `share` of a text's words that they make up.
    """

    keys: Keys = field(default_factory=lambda: np.empty(0, np.uint64))
    share: float = 0.0


class Gap(NamedTuple):
    """What stands between letters, as it is `written` in the canonical form, and the three
    `choices` that were made in typing it: 64 bits each, and 0 for none.
    """

    written: str
    choices: bytes = bytes(24)


class Canonical(NamedTuple):
    """The canonical `form` of a text, its gaps' `choices`, and their `places` as typed."""

    form: Rewritten
    choices: Keys
    places: Places


class Tagging(NamedTuple):
    """The costly part of an analysis, from which the rest is soon made again."""

    canonical: Canonical
    words: Words


class Grams(NamedTuple):
    """One family's n-grams in a text. Number i begins at element i of the stream."""

    family: Family
    stream: Stream
    keys: Keys

    @property
    def start(self) -> Places:
        return self.stream.start[: len(self.keys)]

    @property
    def end(self) -> Places:
        return self.stream.end[self.family.n - 1 :]


class Analysis(ABC):
    """One text under one analyser. A language is a subclass, which owns its canonical form, its
    words and its `views`: the families of n-grams that a scorer takes together. Each family names
    a stream, which is made when it is first needed.
    """

    views: ClassVar[Mapping[str, tuple[Family, ...]]]
    # How much more or less than usual a view tells in this language.
    worth: ClassVar[Mapping[str, float]] = MappingProxyType({})
    version: ClassVar[str]  # of all that decides a key: an index of another must be refitted
    repeat: ClassVar[int]  # characters of a run that counts once if it keeps recurring
    shingle: ClassVar[int]  # letters in the runs by which a quotation is found
    encoding: ClassVar[str] = "utf-8"  # in which it is compressed
    sample: ClassVar[int] = 12_000  # pieces to fit on
    needs_common_words: ClassVar[bool] = False

    def __init__(
        self, text: str, common: CommonWords, lexicon: Lexicon, tagging: Tagging | None = None
    ) -> None:
        self.text, self.common, self.lexicon = text, common, lexicon
        if tagging is not None:
            self.canonical, self.found = tagging

    @classmethod
    @functools.cache
    def families(cls) -> tuple[Family, ...]:
        """Those of all the views, each once."""
        return tuple({each.name: each for view in cls.views.values() for each in view}.values())

    @staticmethod
    @abstractmethod
    def suits(text: str) -> bool:
        """Whether the text is in a script that this analyser is for."""

    @abstractmethod
    def canonicalise(self) -> Canonical: ...

    @abstractmethod
    def tag(self, canonical: str) -> Words: ...

    @abstractmethod
    def published(self) -> tuple[Stream, Stream]:
        """Inoue and Yamana's mixed stream and parts of speech, with places in the typed text."""

    def describe(self, number: int) -> tuple[str, str]:
        """For readers: a word's dictionary spelling, and its class."""
        return self.form.text[self.found.start[number] : self.found.end[number]], "word"

    def speaks(self) -> bool:
        """Whether a text that `suits` the analyser is also in the language of the fit."""
        return True

    def word_key(self) -> int:
        """For a text that is one word, the high half of that word's hash, whatever its class."""
        return digest(self.form.text) >> 32

    @lazy
    def canonical(self) -> Canonical:
        return self.canonicalise()

    @property
    def form(self) -> Rewritten:
        return self.canonical.form

    @lazy
    def found(self) -> Words:
        return self.tag(self.form.text)

    @property
    def tagging(self) -> Tagging:
        return Tagging(self.canonical, self.found)

    @lazy
    def points(self) -> NDArray[np.uint32]:
        return code_points(self.form.text)

    def typed(self, start: Places, end: Places) -> tuple[Places, Places]:
        """Spans of the canonical text as spans of the user's."""
        first = self.form.origin.take(start)
        return first, np.maximum(self.form.origin.take(end - 1), first) + 1

    def grams(self, aside: Mask | None = None) -> Iterator[Grams]:
        """Every family's n-grams, as if the characters that are set `aside` were not there."""
        streams: dict[str, Stream] = {}
        kept = None if aside is None or not aside.any() else np.append(~aside, True)
        for family in self.families():
            if (stream := streams.get(family.stream)) is None:
                stream = getattr(self, family.stream)
                if kept is not None:
                    stream = stream.only(kept.take(stream.start))
                streams[family.stream] = stream
            yield Grams(family, stream, family.keys(stream))

    @lazy
    def repeats(self) -> Mask:
        """All but the first of the runs that keep recurring, as a signature or a catchphrase."""
        size, found = len(self.points), np.zeros(len(self.points), bool)
        bits = np.uint64(size.bit_length())
        for multiple, times in _REPEATS:
            keys = self.characters.grams(multiple * self.repeat)
            cells = np.sort(keys >> bits << bits | np.arange(len(keys), dtype=np.uint64))
            first = np.flatnonzero(cells[times - 1 :] - cells[: 1 - times] <= _WINDOW)
            if len(first):
                later = cells.take((first[:, None] + np.arange(1, times)).ravel())
                start = (later & np.uint64((1 << int(bits)) - 1)).astype(np.intp)
                found |= covered(start, start + multiple * self.repeat, size)
        first = spans(found)[0]  # a mark at the start still ends the sentence before it
        found[first[_among(self.points.take(first), _PAUSES)]] = False
        return found

    @lazy
    def characters(self) -> Stream:
        at = np.arange(len(self.points) + 1)
        return Stream(scramble(self.points), at[:-1], at[1:])

    @lazy
    def letters(self) -> Stream:
        """The characters without the gaps: a quotation is the same under any punctuation."""
        return self.characters.only(np.strings.isalnum(self.points.view("<U1")))

    @lazy
    def shingles(self) -> Keys:
        """A key for the run of letters that begins at each one."""
        return self.letters.grams(self.shingle)

    @lazy
    def words(self) -> Stream:
        return self._of_words(self.found.word)

    @lazy
    def content(self) -> Mask:
        """The words that may be topic and not style."""
        content: Mask = self.found.kind == CONTENT
        return content

    @lazy
    def masked(self) -> Stream:
        """Function words, and the classes of content words."""
        return self._of_words(self.found.grammar)

    @lazy
    def grammar(self) -> Stream:
        """The same, with any run of symbols as one boundary."""
        symbol = self.found.kind == SYMBOL
        stream = self._of_words(np.where(symbol, np.uint64(_BOUNDARY), self.masked.value))
        symbol[1:] &= symbol[:-1].copy()
        symbol[:1] = False
        return stream.only(~symbol)

    @lazy
    def clauses(self) -> Stream:
        """From pause to pause: the two marks, and the length to the nearest half octave."""
        at = np.flatnonzero(_among(self.points, _PAUSES))
        before, after = at[:-1], at[1:]
        length = np.round(2 * np.log2(after - before)).astype(np.intp)
        value = (length << 21 | self.points.take(before)) << 21 | self.points.take(after)
        return Stream(scramble(value), before, after + 1)

    @lazy
    def spellings(self) -> Stream:
        return self._of_words(self.found.spelling).only(self.found.kind != SYMBOL)

    @lazy
    def options(self) -> Stream:
        return self._of_words(self.found.option).only(self.found.option != 0)

    @lazy
    def commas(self) -> Stream:
        """Given a function word or a class of word, whether a comma follows."""
        following = self.points.take(self.found.end, mode="clip")
        value = either(self.masked.value, _among(following, _COMMAS))
        return self._of_words(value).only(self.found.kind != SYMBOL)

    @lazy
    def gaps(self) -> Stream:
        form, choices, places = self.canonical
        start = np.minimum(np.searchsorted(form.origin, places), len(form.text) - 1).repeat(3)
        return Stream(choices, start, start + 1).only((choices != 0) & (start >= 0))

    @lazy
    def cases(self) -> Stream:
        """Capitals and width, given a word's place."""
        canonical = self.points.view("<U1")
        opening = canonical.take(self.found.start)
        digit = np.strings.isdigit(opening)
        at = np.flatnonzero(np.strings.islower(opening) | digit)
        start, end = self.found.start.take(at), self.found.end.take(at)
        typed = code_points(self.text)
        first, last = (typed.take(self.form.origin.take(each)) for each in (start, end - 1))
        capital = np.strings.isupper(first.view("<U1"))
        case = capital + (capital & np.strings.isupper(last.view("<U1"))).astype(np.intp)
        case[first > 0xFF00] = 3
        place = _among(self.points.take(start - 1), _STOPS) + 2 * (end - start == 1)
        place[digit.take(at)] = 4
        return Stream(_CASES[place, case], start, end)

    def _of_words(self, value: Keys) -> Stream:
        return Stream(value, self.found.start, self.found.end)


def with_gaps(text: Rewritten, parts: list[str], gaps: Sequence[Gap]) -> Canonical:
    """Every second of the `parts` is one of the `gaps`."""
    form, start = text.joined(parts, [each.written for each in gaps])
    choices = np.frombuffer(b"".join([each.choices for each in gaps]), "<u8")
    return Canonical(form, choices, text.origin.take(start))


def _among(points: NDArray[np.uint32], few: NDArray[np.uint32]) -> Mask:
    found: Mask = (points == few[:, None]).any(axis=0)
    return found
