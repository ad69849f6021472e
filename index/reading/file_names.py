"""What names such as author_title.txt say, and when they can be read in another way."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kakite.index.reading.cleaning import clean_name

# Words for a whole collection, and for kinds and parts of writing. None is taken for a person.
_COLLECTION = re.compile(
    r"(?:(?:my|all|raw|clean|plain|full|primary|secondary|reference|known|train|training|test)_?)?"
    r"(?:corpus|corpora|korpus|te?xt|data|dataset|set|file|doc|document|author|book|e-?book|novel"
    r"|work|source|input|sample|download|export|x?html|xml|tei|epub|pdf|level|aozora|gutenberg"
    r"|known|train|background|コーパス|テキスト|データ|資料|作品|青空文庫)s?(?:_(?:corpus|te?xts?|files))?"
)
_WRITING = re.compile(
    r"(?:diar(?:y|ie)|journal|e?-?mail|letter|essay|note|memo|blog|post|tweet|message|msg|chat"
    r"|comment|review|article|column|report|paper|thesis|draft|manuscript|stor(?:y|ie)|fiction"
    r"|poem|poetry|play|speech(?:e)?|sermon|lecture|interview|transcript|homework|assignment"
    r"|entr(?:y|ie)|log|chapter|chap|ch|part|section|vol|volume|episode|page|day|week|scan|img"
    r"|recipe|travel|private|personal|news|newsletter|forum|twitter|facebook|sms|statement"
    r"|untitled|copy|result|output|user|the|ruby|final|nikki|tagebuch|kapitel|chapitre|lettre)s?"
    r"|日記|日誌|日報|週報|メール|手紙|書簡|随筆|エッセイ|メモ|ノート|ブログ|投稿|記事|ツイート|チャット"
    r"|コメント|レビュー|レポート|報告書?|論文|作文|感想文?|課題|原稿|下書き|草稿|小説|[短中長]編|詩|評論"
    r"|議事録|文書|文章|本文|無題|第?[一二三四五六七八九十]*[章話回巻部節]?|[上中下前後][巻編]?"
)
_DATE = re.compile(
    r"(?:1[5-9]|20)\d\d(?:s|年|[-.年]\d\d?(?:月|[-.月]\d\d?日?)?|(?:0[1-9]|1[0-2])(?:[0-3]\d)?)?"
)
_FIELDS = re.compile("[_＿]")
_LONG_SEPARATOR = re.compile("_-_|__")
_PARTICLES = ("de", "du", "di", "da", "del", "la", "le", "van", "von", "mc", "mac", "st", "mrs")
_JOINING_WORDS = ("and", "und", "et", "no")  # pride_and_prejudice, ame_no_hi


class Named(NamedTuple):
    """`other` is a second reading of the name. With `unlikely`, `author` may be nobody at all."""

    author: str
    other: str | None = None
    unlikely: bool = False


def read_names(stems: Sequence[str]) -> list[Named | None]:
    """The author in each name, judged beside the others of its folder."""
    split = [_fields(stem) for stem in stems]
    named = [fields for fields in split if fields]
    if named and all(_before_long_separator(stem) for stem in stems):
        named = split = [[_before_long_separator(stem) or "", ""] for stem in stems]
    firsts = Counter(fields[0] for fields in named)
    common = {fields[0] for fields in named if _is_no_name(fields, firsts)}
    two_words, reversed_ = _have_two_word_names(named), _end_in_names(named)

    def read(stem: str, fields: list[str]) -> Named:
        first = fields[0]
        split_name = two_words or (
            first.lower() in _PARTICLES and not _is_part("_".join(fields[2:]))
        )
        longer = _before_long_separator(stem) or ("_".join(fields[:2]) if split_name else first)
        other = fields[-1] if reversed_ else longer.partition(" - ")[0]
        unlikely = first in common and 2 * len(common) >= len(firsts)
        return Named(first, None if other == first else other, unlikely)

    return [
        read(stem, fields) if fields else None for stem, fields in zip(stems, split, strict=True)
    ]


def is_collection(name: str) -> bool:
    return bool(_COLLECTION.fullmatch(_word(name)))


def is_common_word(name: str) -> bool:
    """Whether it names a kind of writing, a collection or a date. A number after it is ignored."""
    word = _word(name)
    return is_collection(name) or bool(_DATE.fullmatch(name) or (word and _WRITING.fullmatch(word)))


def have_titles(stems: Sequence[str]) -> bool:
    """As in ash_rain and ash_snow, but not rain_1 and rain_2, nor red_house and blue_sea."""
    named = [fields for fields in map(_fields, stems) if fields]
    firsts = Counter(fields[0] for fields in named if not _is_part("_".join(fields[1:])))
    return len(firsts) > 1 and firsts.total() == len(stems) >= 2 * len(firsts)


def is_number(name: str) -> bool:
    """As of a work in a catalogue: 127, pg1342, ENG18400."""
    return bool(re.fullmatch(r"[A-Za-z]{0,3}\d[\d-]*", name))


def _word(name: str) -> str:
    plain = re.sub(r"\d+", "", unicodedata.normalize("NFKC", name).lower()).replace(" ", "_")
    return plain.strip("_-") if not re.fullmatch(r"(?i)(?:user|author)[-_ ]?\d+", name) else ""


def _fields(stem: str) -> list[str]:
    fields = [clean_name(field) for field in _FIELDS.split(stem)]
    return fields if fields[0] and any(fields[1:]) else []


def _before_long_separator(stem: str) -> str | None:
    """conan_doyle, of conan_doyle_-_title. In ash_tide_-_2 the dash only sets off a part."""
    before, *after = _LONG_SEPARATOR.split(stem, maxsplit=1)
    return clean_name(before) or None if after and not _is_part(after[0]) else None


def _is_part(text: str) -> bool:
    """Nothing but numbers and words such as "chapter"."""
    return all(
        not field or is_number(field) or is_common_word(field) or re.fullmatch("[IVXivx]+", field)
        for field in _FIELDS.split(text)
    )


def _is_no_name(fields: list[str], firsts: Counter[str]) -> bool:
    """A long number may be an account's, unless every file has another."""
    first = fields[0]
    serial = first.isdigit() and (len(first) < 3 or len(firsts) == firsts.total() > 1)
    joined = len(fields) > 2 and fields[1].lower() in _JOINING_WORDS
    return serial or joined or is_common_word(first)


def _have_two_word_names(named: list[list[str]]) -> bool:
    """As in jane_wren_tide and jane_wren_rain, but not wren_tide_1 and wren_tide_2."""
    if not all(len(fields) > 2 for fields in named):
        return False
    pairs = Counter(
        (fields[0], fields[1])
        for fields in named
        if len(fields[1]) > 1 and not _is_part(fields[1]) and not _is_part("_".join(fields[2:]))
    )
    return 2 * sum(count for count in pairs.values() if count > 1) > len(named)


def _end_in_names(named: list[list[str]]) -> bool:
    """As in tide_wren, rain_wren, snow_ash and hail_ash: it is the last word that recurs."""
    lasts = {fields[-1] for fields in named}
    return (
        len({fields[0] for fields in named}) == len(named)
        and 1 < len(lasts) <= len(named) / 2
        and not any(len(last) < 2 or _is_part(last) for last in lasts)
    )
