"""Bytes to text, whole or a line at a time."""

import codecs
import re
from collections.abc import Iterable, Iterator

from kakite.index.reading.cleaning import with_line_feeds
from kakite.index.reading.options import Remembered
from kakite.index.reading.problems import Unreadable

LONGEST = 256 << 20  # bytes in a file read whole, or characters in a line
BAD_BYTE = "\udcff"  # stands in a line where its bytes could not be decoded
BAD_BYTE_ADVICE = (
    "has bytes that do not fit the file's encoding. Save it again as UTF-8, or name the "
    "encoding with --encoding."
)

# These show in the bytes, so they overrule --encoding.
_EVIDENT = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "iso2022_jp_2", "iso2022_jp_ext")
_WIDE = ("utf-16-le", "utf-16-be", "cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949")
_ONE_BYTE = (  # not Thai, for which a few words of EUC-JP would pass
    *(f"cp{number}" for number in (866, *range(1250, 1258))),
    *("iso8859-2", "iso8859-5", "iso8859-7", "iso8859-15", "koi8-r", "koi8-u", "mac-roman"),
)
# What people and web pages mean by these names.
_SUPERSETS = {
    **dict.fromkeys(("ascii", "iso8859-1"), "cp1252"),
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    **{"shift_jis": "cp932", "euc_jp": "euc_jis_2004", "euc_kr": "cp949", "iso8859-9": "cp1254"},
}
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]|\x1b[$(]")
_COMMON = re.compile(  # in Japanese, and with other codes in GB2312 than in EUC-JP
    "[「？！日一人大年出本中子国言上分生手自行者二事思会十家女三前的方入小地合目代私下立部学物月何来彼体知理山内同心今]"
)
_SAMPLE = 1 << 13  # bytes, from just before the first that is not ASCII
_CHECKED = 1 << 20  # bytes, for mojibake
_LEAST_CONFIDENCE = 0.01  # damaged Japanese passes for a one-byte encoding, but below this

codecs.register_error("kakite-mark", lambda error: (BAD_BYTE, getattr(error, "end", 0)))


def decode(data: bytes, name: str, encoding: str | None) -> str:
    """The whole text, with LF line ends."""
    text = with_line_feeds(data.decode(_encoding(data, name, encoding), "kakite-mark"))
    if BAD_BYTE in text:
        line = text.count("\n", 0, text.index(BAD_BYTE)) + 1
        raise Unreadable(f"{name}, line {line}", BAD_BYTE_ADVICE)
    return text


def chunks(blocks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """The text in pieces. The encoding is settled at the first block that is more than ASCII."""
    blocks = iter(blocks)
    for block in blocks:
        block += next(blocks, b"")
        decoder = codecs.getincrementaldecoder(_encoding(block, name, encoding))("kakite-mark")
        yield (text := decoder.decode(block))
        if not block.isascii() or len(text) < len(block):
            yield from map(decoder.decode, blocks)
            yield decoder.decode(b"", final=True)


def lines(blocks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """Lines without their ends. One that could not be decoded holds `BAD_BYTE`."""
    unfinished: list[str] = []
    held = ""
    for text in chunks(blocks, name, encoding):
        text = held + text
        held = "\r" * text[-2:].count("\r") if text.endswith("\r") else ""  # LF may follow
        first, *others = with_line_feeds(text.removesuffix(held)).split("\n")
        unfinished.append(first)
        if others:
            yield "".join(unfinished)
            unfinished = [others.pop()]
            yield from others
        elif sum(map(len, unfinished)) > LONGEST:
            raise Unreadable(name, f"has a line of over {LONGEST >> 20} MB. Split it.")
    yield "".join(unfinished)


def _encoding(data: bytes, name: str, named: str | None) -> str:
    """A remembered encoding settles only what the bytes leave open."""
    import chardet

    binding = named and not isinstance(named, Remembered)
    first = None if data.isascii() and b"\x1b" not in data else _BEYOND_ASCII.search(data)
    start = max(0, first.start() - 256) // 4 * 4 if first else 0
    found = chardet.detect(
        sample := data[start : start + _SAMPLE],
        max_bytes=_SAMPLE - 1,  # tells it that the last character may be cut
        include_encodings=_EVIDENT if binding else _EVIDENT + _WIDE + _ONE_BYTE,
        compat_names=False,
        no_match_encoding=None,
    )
    encoding = found["encoding"] if found["confidence"] >= _LEAST_CONFIDENCE else None
    if not binding and _is_mojibake(data[start : start + _CHECKED], found["encoding"]):
        return "utf-8"
    if encoding == "euc_jis_2004" and _has_chinese_codes(sample):
        if not named:
            raise Unreadable(
                name,
                "seems to be Japanese in a Chinese encoding, which would be misread as EUC-JP. "
                "Say which with --encoding gb18030 or --encoding euc-jp.",
            )
        encoding = None
    if named and (encoding is None or (encoding in _ONE_BYTE and _is_one_byte(named))):
        return _SUPERSETS.get(codecs.lookup(named).name, named)
    if found["confidence"] and not found["encoding"]:
        raise Unreadable(
            name,
            "is binary data, not text. Save it as text, docx or PDF, or leave it out. If it is "
            "UTF-16 without a BOM, say so with --encoding utf-16-le.",
        )
    return encoding or "utf-8"  # so that the line at fault is named


def _is_mojibake(data: bytes, encoding: str | None) -> bool:
    """Whether most of what a code page would show beyond ASCII is UTF-8, as "Ã©" is "é".

    One stray byte rules UTF-8 out for chardet, and a code page of one byte fits anything.
    """
    if encoding not in _WIDE + _ONE_BYTE:
        return False
    margin = 10 if encoding in _WIDE else 1  # a few words in two bytes are half UTF-8 by chance
    sound, plain = len(data.decode("utf-8", "ignore").encode()), len(data.decode("ascii", "ignore"))
    return sound - plain > margin * (len(data) - sound)


def _has_chinese_codes(data: bytes) -> bool:
    """GB2312 has EUC-JP's codes for kana, but others for kanji, so chardet cannot part them."""
    chinese, japanese = (
        len(_COMMON.findall(data.decode(each, "ignore"))) for each in ("gbk", "euc_jp")
    )
    return chinese > japanese + 1


def _is_one_byte(encoding: str) -> bool:
    return len("éあ".encode(encoding, "replace")) == 2
