"""Bytes to text, whole or a line at a time."""

import codecs
import re
from collections.abc import Iterable, Iterator

from index.reading.cleaning import with_line_feeds
from index.reading.problems import Unreadable

LONGEST = 256 << 20  # bytes in a file read whole, or characters in a line
BAD_BYTE = "\udcff"  # stands in a line where its bytes could not be decoded
BAD_BYTE_ADVICE = (
    "has bytes that do not fit the file's encoding. Save it again as UTF-8, or name the "
    "encoding with --encoding."
)

_BOMS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_READ = ("utf-8", "utf-16-le", "utf-16-be", "cp932", "euc_jis_2004", "iso2022_jp_ext", "cp1252")
# Recognised only so that they are not taken for one of the above.
_FOREIGN = ("gb18030", "big5hkscs", "cp949", "cp1250", "cp1251", "cp1253", "cp1256", "koi8-r")
_SUPERSETS = {
    "shift_jis": "cp932",
    "euc_jp": "euc_jis_2004",
    "iso2022_jp": "iso2022_jp_ext",
    "utf-8": "utf-8-sig",
}
_SAMPLE = 1 << 16
_CONTROL = re.compile("[\x01-\x08\x0e-\x19\x1c-\x1f]")

codecs.register_error("kakite-mark", lambda error: (BAD_BYTE, getattr(error, "end", 0)))


def decode(data: bytes, name: str, encoding: str | None) -> str:
    """The whole text, with LF line ends."""
    text = with_line_feeds(data.decode(_encoding(data, name, encoding), "kakite-mark"))
    if _is_binary(text[:_SAMPLE]):
        raise _binary(name)
    if BAD_BYTE in text:
        line = text.count("\n", 0, text.index(BAD_BYTE)) + 1
        raise Unreadable(f"{name}, line {line}", BAD_BYTE_ADVICE)
    return text


def lines(blocks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """Lines without their ends. One that could not be decoded holds `BAD_BYTE`."""
    unfinished: list[str] = []
    held = ""
    for text in _decoded(blocks, name, encoding):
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


def _decoded(blocks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """The encoding is settled at the first block that is more than ASCII."""
    blocks = iter(blocks)
    for block in blocks:
        if not encoding and block.isascii() and not _may_be_disguised(block):
            yield block.decode("ascii")
            continue
        block += next(blocks, b"")
        decoder = codecs.getincrementaldecoder(_encoding(block, name, encoding))("kakite-mark")
        yield decoder.decode(block)
        yield from map(decoder.decode, blocks)
        yield decoder.decode(b"", final=True)


def _encoding(data: bytes, name: str, named: str | None) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    if named:
        named = codecs.lookup(named).name
        return _SUPERSETS.get(named, named)
    if not _may_be_disguised(data) and _is_utf8(data):
        return "utf-8"
    import chardet

    telling = re.search(rb"[\x00\x1b\x80-\xff]", data)
    start = max(0, telling.start() - 1024) & ~3 if telling else 0
    found = chardet.detect(
        data[start : start + _SAMPLE],
        include_encodings=_READ + _FOREIGN,
        compat_names=False,
    )["encoding"]
    if found is None:
        if _is_utf8(data):  # stray NULs make chardet call it binary
            return "utf-8"
        raise _binary(name)
    if found in _FOREIGN:
        raise Unreadable(
            name,
            f"its encoding is uncertain, and may be {found}. Name it with --encoding "
            "(Japanese Windows uses cp932), or save the file as UTF-8.",
        )
    return found


def _may_be_disguised(data: bytes) -> bool:
    """UTF-16 and ISO-2022-JP can be valid UTF-8 too."""
    return b"\0" in data or (b"\x1b" in data and b"\x1b$" in data)


def _is_utf8(data: bytes) -> bool:
    """Damaged UTF-8 counts, so that the damage is reported and not read as something else."""
    text = codecs.getincrementaldecoder("utf-8")("kakite-mark").decode(data)
    bad = text.count(BAD_BYTE)
    return not bad or len(text) - len(text.encode("ascii", "ignore")) >= 4 * bad


def _is_binary(text: str) -> bool:
    return (
        len(_CONTROL.findall(text)) > 2 + len(text) // 100 or text.count("\0") > 2 + len(text) // 4
    )


def _binary(name: str) -> Unreadable:
    return Unreadable(
        name, "is binary data, not text. Save it as text, docx or PDF, or leave it out."
    )
