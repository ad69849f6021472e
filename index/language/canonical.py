"""The steps toward a canonical form that all languages share.

An n-gram scorer counts a way of typing once for every n-gram that touches it. So these ways are
folded out of the text, and come back as conventions, each of which counts once.
"""

import functools
import html
import re
import struct
import unicodedata

import regex

from kakite.index.language.analysis import Gap
from kakite.index.language.streams import choice
from kakite.index.language.text import Rewritten

# Mentions, hashtags, placeholders such as [写真] or :smile:, HTML, and UTF-8 read as Windows-1252.
MARKUP = re.compile(
    r"([@＠#＃\[<:&âÃ](?:"
    r"(?<=[@＠])(?<![A-Za-z0-9].)[A-Za-z0-9_.]{1,40}[ 　]?"
    r"|(?<=[@＠#＃])(?<![^\s\0].)\w{1,40}[ 　]?"
    r"|(?<=\[)[^\[\]\n\0]{1,20}\]"
    r"|(?<=<)[@#][!&]?\w{1,30}> ?"
    r"|(?<=<)/?[A-Za-z][A-Za-z0-9]{0,9}(?: [^<>\n\0]{0,200})?/?>"
    r"|(?<=â)€[^\0-\x7f]?|(?<=Ã)[\xa0-\xbf]"
    r"|(?<=:)(?<![A-Za-z0-9].)[a-z][a-z0-9_]{1,30}:"
    r"|(?<=&)#?\w{2,8};))"
)
_NUMBERS = re.compile(r"([0-9][0-9]*(?::[0-9]{2}(?![0-9]))*)")
GAP = r"[^\p{L}\p{M}\p{N}]"  # a gap is what stands between letters
# The scripts whose accents and points a typist may leave out, and invisible characters.
_OPTIONAL = regex.compile(
    r"[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
    r"\p{Default_Ignorable_Code_Point}]"
)
# In short runs, since normalising a long run of combining marks takes quadratic time.
_LETTERS = regex.compile(r"[\p{L}\p{M}\p{N}\p{Cf}]{1,200}")
_PLAIN = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ", "ʼ": "'"}
)
_LONGEST = 40  # characters of a gap that are looked at
_ELLIPSIS = re.compile(r"[.。・]{2,}|⋯")
_MARKS = {
    r"[!?…;:]": None,
    r"[\p{Quotation_Mark}&&[\p{Ps}\p{Pi}]]|`": "“",
    r"\p{Quotation_Mark}": "”",
    r"\p{Ps}": "(",
    r"\p{Pe}": ")",
    r"[\p{Dash}─━~]": "—",
    r"\p{Sentence_Terminal}": ".",
    r"\p{Terminal_Punctuation}": ",",
}


def without_markup(text: str) -> Rewritten:
    return Rewritten.of(text).sub(MARKUP, _unmarked)


def without_numbers(text: Rewritten) -> Rewritten:
    """Counts and page numbers are all alike, and a time of day is a log's more than a writer's."""
    return text.sub(_NUMBERS, lambda found: "" if ":" in found else "0")


def _unmarked(found: str) -> str:
    if found[0] in "âÃ":  # a closing quote has often lost its last byte
        return found.encode("cp1252", "ignore").decode("utf-8", "ignore") or "”"
    if found[0] == "&":
        return html.unescape(found)
    return " " if found[0] == "<" and found[1] not in "@#" else ""


@functools.lru_cache(1 << 16)
def plain_letters(text: str) -> str:
    """With its letters in lower case, and without accents or compatibility forms."""
    return _LETTERS.sub(lambda run: _plain(run[0]), text)


def _plain(run: str) -> str:
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", run).lower().translate(_PLAIN))
    return unicodedata.normalize("NFC", bare)


def marks_of(gap: str) -> str:
    """A gap's punctuation: one of each mark, in one style, with no spaces or other symbols."""
    plain = _ELLIPSIS.sub("…", unicodedata.normalize("NFKC", gap[:_LONGEST]))
    return "".join(dict.fromkeys(map(_mark, plain)))


def gap(marks: str, written: str, typed: str) -> Gap:
    """A gap that has these `marks`, is `written` so in the canonical form, and was `typed` so.

    Its signs, its spacing and its other symbols are a choice each. All that holds a quote or a
    dash is one variable, and so is the spacing of all stops: a habit must not count twice.
    """
    typed = typed[:_LONGEST]
    signs = "".join(filter(marks_of, typed))
    symbols = "".join(
        each for each in typed if not (marks_of(each) or each.isspace() or each == "¶")
    )
    spacing = re.sub(r"[^\s¶]+", "*", typed)
    kind = next((each for each in "“”—" if each in marks), marks)
    place = "stop" if marks[-1:] in (".", "!", "?") else "pause" if marks == "," else "other"
    choices = (
        choice(f"signs {kind}", signs) if marks else 0,
        choice(f"spacing {place}", spacing),
        choice("symbols", symbols),
    )
    return Gap(written, struct.pack("<3Q", *choices))


@functools.cache
def _mark(character: str) -> str:
    kinds = (mark for kind, mark in _MARKS.items() if regex.match(kind, character, regex.V1))
    mark = next(kinds, "")
    return character if mark is None else mark
