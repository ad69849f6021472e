"""The lines of one PDF page, in reading order."""

import itertools
import math
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from kakite.index.errors import require

_JAPANESE = re.compile("[ぁ-ヿ\u3400-\u9fff]")
_RUBY = re.compile("[ぁ-ヿ﹅﹆•●]")
_RUBY_SIZE = 0.65  # of the body's, at most
_PROBES = 60  # characters of a page that are examined to tell what kind it is
# Distances between the centres of characters, in ems.
_NEXT_LINE = 0.6
_NEXT_TIER = 2.4


class _Glyph(NamedTuple):
    text: str
    x: float
    y: float
    size: float


class Page:
    def __init__(self, page: Any) -> None:
        self._raw = require("pypdfium2.raw", "formats")
        self._page = page
        self._layer = page.get_textpage()
        self._count = self._layer.count_chars()
        self._probes = range(0, self._count, self._count // _PROBES + 1)
        self.text: str = self._layer.get_text_range()

    def is_scan(self) -> bool:
        images = self._page.get_objects([self._raw.FPDF_PAGEOBJ_IMAGE])
        return len(self.text.strip()) < 20 and any(images)

    def unmapped(self) -> Counter[str]:
        """What PDFium makes of glyphs whose font names no character: it gives their numbers."""
        fails = self._raw.FPDFText_HasUnicodeMapError
        if not any(fails(self._layer, at) == 1 for at in self._probes):
            return Counter()
        return Counter(self._at(at) for at in range(self._count) if fails(self._layer, at) == 1)

    def lines(self) -> list[str]:
        """PDFium puts columns that start at one height from left to right, so they are sorted."""
        found = self.text.splitlines()
        if _JAPANESE.search(self.text):
            pairs = (list(itertools.islice(self._glyphs(at), 2)) for at in self._probes)
            probed = [(pair[0], pair[1]) for pair in pairs if len(pair) == 2]
            if _runs_down(probed):
                found = list(_vertical_lines(list(self._glyphs(0))))
            elif probed and self._has_ruby([glyph for glyph, _ in probed]):
                found = list(_horizontal_lines(list(self._glyphs(0))))
        return [line.strip(" ") for line in found if line.strip()]

    def _has_ruby(self, probed: list[_Glyph]) -> bool:
        """To measure every glyph is slow, and PDFium mostly sets ruby apart with white space."""
        starts = (found.start() for found in re.finditer(r"(?<!\S)[ぁ-ヿ]", self.text))
        glyphs = probed + [
            glyph for at in starts for glyph in itertools.islice(self._glyphs(at), 1)
        ]
        em = statistics.median(glyph.size for glyph in probed)
        return any(_is_ruby(glyph, em) for glyph in glyphs)

    def _at(self, at: int) -> str:
        return chr(min(self._raw.FPDFText_GetUnicode(self._layer, at), 0x10FFFF))

    def _glyphs(self, start: int) -> Iterator[_Glyph]:
        """A space has no sure place, so it goes with the character after it."""
        matrix = self._raw.FS_MATRIX()
        space = before = ""
        for at in range(start, self._count):
            character = self._at(at)
            if character.isspace():
                space += character if character in " 　" else ""
                continue
            left, bottom, right, top = self._layer.get_charbox(at, loose=True)
            self._raw.FPDFText_GetMatrix(self._layer, at, matrix)
            size = self._raw.FPDFText_GetFontSize(self._layer, at) * math.hypot(matrix.a, matrix.b)
            space = space if (before + character).isascii() else space.replace(" ", "")
            yield _Glyph(space + character, (left + right) / 2, (bottom + top) / 2, abs(size))
            space, before = "", character


def _runs_down(pairs: list[tuple[_Glyph, _Glyph]]) -> bool:
    return 2 * sum(a.y - b.y > abs(a.x - b.x) for a, b in pairs) > len(pairs)


def _vertical_lines(glyphs: list[_Glyph]) -> Iterator[str]:
    """Tiers from the top, and their columns from the right. A running head is a tier by itself."""
    em = statistics.median(glyph.size for glyph in glyphs)
    glyphs = [glyph for glyph in glyphs if not _is_ruby(glyph, em)]
    for tier in _clusters(glyphs, _downward, _NEXT_TIER * em):
        down = _runs_down(list(itertools.pairwise(tier)))
        across, along = (_leftward, _downward) if down else (_downward, attrgetter("x"))
        for line in _clusters(tier, across, _NEXT_LINE * em):
            yield _text(sorted(line, key=along))


def _horizontal_lines(glyphs: list[_Glyph]) -> Iterator[str]:
    """In PDFium's order, with the lines that ruby had broken made whole."""
    em = statistics.median(glyph.size for glyph in glyphs)
    line: list[_Glyph] = []
    for glyph in glyphs:
        if not _is_ruby(glyph, em):
            if line and abs(glyph.y - line[-1].y) > _NEXT_LINE * em:
                yield _text(line)
                line = []
            line.append(glyph)
    yield _text(line)


def _is_ruby(glyph: _Glyph, em: float) -> bool:
    return glyph.size <= _RUBY_SIZE * em and bool(_RUBY.match(glyph.text))


def _text(glyphs: list[_Glyph]) -> str:
    """A character beyond the Basic Multilingual Plane comes in two halves."""
    halves = "".join(glyph.text for glyph in glyphs).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "ignore")


def _downward(glyph: _Glyph) -> float:
    return -round(glyph.y, 1)


def _leftward(glyph: _Glyph) -> float:
    return -glyph.x


def _clusters(
    glyphs: list[_Glyph], position: Callable[[_Glyph], float], gap: float
) -> Iterator[list[_Glyph]]:
    """Groups that lie over `gap` apart, in order of position. Each keeps its glyphs' order."""
    found: list[list[int]] = []
    last = -math.inf
    for here, number in sorted((position(glyph), number) for number, glyph in enumerate(glyphs)):
        if not found or here - last > gap:
            found.append([])
        found[-1].append(number)
        last = here
    return ([glyphs[number] for number in sorted(numbers)] for numbers in found)
