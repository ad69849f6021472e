"""The sender's own words in the body of a mail."""

import re

from kakite.index.reading.markup import without_html
from kakite.index.reading.problems import LeftOut

_FORWARDED = re.compile(
    r"(?im)^[ \t>]*(?:-{2,} ?(?:forwarded (?:message|by)|転送(?:された)?メッセージ).*"
    r"|(?:begin forwarded message|転送されたメッセージ) ?[:：])$"
)
# Outlook and others put the earlier mail below the reply, with no mark on its lines.
_EARLIER = re.compile(
    r"(?im)^[ \t]*-{2,} ?(?:original message|元のメッセージ|オリジナル ?メッセージ) ?-{2,}"
    r"|^(?:_{10,}\n+)?\*?(?:from|差出人|送信者|送信元)\*? ?[:：].*\n"
    r"\*?(?:sent|date|to|subject|送信(?:日時)?|日時|日付|宛先|件名)\*? ?[:：]"
    # In other languages: the sender's field, then a dated one, then two more.
    r"|^(?:-{2,}[^\n-]{5,40}-{2,}\n+|_{10,}\n+)?"
    r"\*?(?:von|de|da|van|od|fra|från|от|发件人|寄件者|보낸 ?사람)\*? ?[:：].*\n"
    r"(?=(?:.*\n){0,2}.*\d:\d\d)(?:\*?\w[\w ]{0,20}\*? ?[:：].*\n){3}"
)
_SAID = r"(?:wrote|writes|のメール|のメッセージ|書きました|書き込みました|a écrit|schrieb.{0,80})"
_STAMP = r".{0,200}(?:\w@\w|\d[/.年-] ?\d.{0,30}\d:\d\d|\d{4}\D.{0,30}\d:\d\d)"
_ATTRIBUTION = re.compile(
    rf"(?m)^(?:(?:On (?=.{{0,40}}\d).{{0,200}}(?:\n.{{0,200}})?"
    rf"|(?={_STAMP}).{{0,400}}){_SAID} ?[:：]"
    # Above a marked quotation, less will do, and in any language.
    rf"|(?:(?={_STAMP}).{{0,400}}(?:<\n.{{0,200}})?|.{{0,200}}{_SAID} ?)[:：](?=[ \n]*[>＞])"
    r"|\d{4}[年/-] ?\d.{0,100}\s<\s?[^\s<>]+@[^\s<>]+\s?>\s?[:：])[ ]*$\n*"
)
_DELIMITER = re.compile(r"(?m)^(?:-- ?|-+ next part -+)$")  # the latter is a list archive's
_DEVICE = re.compile(
    r"(?im)^(?:sent from (?:my|mail|outlook|yahoo) .{0,40}|get outlook for .{0,40}"
    r"|.{1,20}から送信(?:されました)?。?|outlook for \w+ を(?:取得|入手).{0,40})\s*\Z"
)
_RULE = re.compile(r"(?m)^[ 　]*(?:[^\w\s>]|_|ー){4,}[ 　]*$")
_CONTACT = re.compile(
    r"(?i)\w@\w|https?://|www\.|\b(?:tel|fax|phone)\b|電話|〒|株式会社|\d-\d{4}\b"
)
_REACH = re.compile(r"\w@\w|\d{3}[- ]\d{4}")
_SENTENCE = re.compile(r"。|(?: [a-z]+){4}")
_SIGNATURE_LINES = 15
_HTML_QUOTE = re.compile(r"(?is)<blockquote\b")
_HTML_SIGNATURE = re.compile(
    r'(?i)<(?:div|pre)\b[^<>]*\b(?:class|id)="(?:gmail_|moz-)?signature"[^<>]*>'
)
_UNSPACED = re.compile("(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")


def own_words(text: str, name: str, address: str) -> tuple[str, tuple[LeftOut, ...]]:
    """The text above any earlier or forwarded mail, less its signature; and what was cut.

    Lines that are marked with `>` are left for the cleaning that every post gets.
    """
    cut = []
    if found := _FORWARDED.search(text):
        text = text[: found.start()]
        cut.append(LeftOut.forwards)
    if found := _EARLIER.search(text):
        text = text[: found.start()]
        cut.append(LeftOut.quotations)
    for found in reversed(list(_ATTRIBUTION.finditer(text))):
        below = text[found.end() :]
        marked = below.lstrip(" ").startswith((">", "＞"))
        text = text[: found.start()] + (below if marked else "")
        cut.append(LeftOut.quotations)
    if len(lines := text.split("\n")) > len(own := [x for x in lines if not x.startswith(">")]):
        text = "\n".join(own)
        cut.append(LeftOut.quotations)
    if (start := _signature(text, name, address)) is not None:
        text = text[:start]
        cut.append(LeftOut.signatures)
    return text.rstrip(), tuple(cut)


def _signature(text: str, name: str, address: str) -> int | None:
    """Where it begins: at "-- " or a phone's own line, at a rule above a name or an address, or
    at a closing paragraph that gives the sender's name and how to reach them.
    """
    starts = [found.start() for mark in (_DELIMITER, _DEVICE) if (found := mark.search(text))]
    text = text[: min(starts, default=len(text))].rstrip()
    tail = len(text) - len("\n".join(text.rsplit("\n", _SIGNATURE_LINES)[-_SIGNATURE_LINES:]))
    for rule in _RULE.finditer(text, tail):
        block = _RULE.split(text[rule.end() :])[0]
        signed = _names(block, name) or _names(block, address) or _CONTACT.search(block)
        if signed and not re.search("(?:ます|です|さい)。", block):
            return rule.start()
    above, _, block = text.rpartition("\n\n")
    card = above and "\n" in block and len(above) >= tail - 2 and not _SENTENCE.search(block)
    if card and _REACH.search(block) and (_names(block, name) or _names(block, address)):
        return len(above)
    return min(starts, default=None)


def _names(block: str, name: str) -> bool:
    return bool(name.strip()) and "".join(name.split()) in "".join(block.split())


def from_html(page: str) -> str:
    """Marked as plain mail is, so that the same rules apply."""
    page = _UNSPACED.sub("", page).replace("\n", " ")
    page = _HTML_QUOTE.sub("<div>&gt;</div><blockquote", page)
    return without_html(f"<div>{_HTML_SIGNATURE.sub('<div>--</div><div>', page)}</div>")


def unflowed(text: str, delete_space: bool) -> str:
    """In format=flowed (RFC 3676), a line that ends in a space goes on in the next."""
    lines: list[str] = []
    joins = False
    for line in text.split("\n"):
        quoted, line = line.startswith(">"), line.removeprefix(" ")
        if joins and not quoted and line != "-- ":
            lines[-1] = lines[-1][: -1 if delete_space else None] + line
        else:
            lines.append(line)
        joins = line.endswith(" ") and line != "-- " and not quoted
    return "\n".join(lines)
