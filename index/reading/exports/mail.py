"""Mail: one message as .eml, or many as mbox."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from kakite.index.reading.cleaning import with_line_feeds
from kakite.index.reading.decoding import LONGEST, decode
from kakite.index.reading.exports.export import Export, Found, Post, Posts, checked
from kakite.index.reading.exports.mail_body import from_html, own_words, unflowed
from kakite.index.reading.files import File
from kakite.index.reading.problems import LeftOut, Unreadable

if TYPE_CHECKING:
    from email.message import Message

NAME = "Mail"

_HEADER = re.compile(r"(?:From \S[^\n]*\n)?(?:[A-Za-z][\w-]*:[^\n]*\n(?:[ \t][^\n]*\n)*){2,}")
_NEEDED = [
    re.compile(rf"(?im)^{each}")
    for each in (r"from:(?:.|\n[ \t])*(?:@|\S at \S+\.\w)", "(?:date|message-id|subject):")
]
_SEPARATOR = re.compile(rb"From \S+(?: at \S+)? +\w{3},? .*\d:\d\d|From \S*\s*$")
_ESCAPED_FROM = re.compile(rb"^>(>*From )")
_MACHINE = re.compile(
    r"(?i)(?:.*[._+-])?(?:no[._-]?reply|do[._-]?not[._-]?reply|mailer-daemon|postmaster|notifications?)\b"
)
_FORWARD = re.compile(r"(?i)\s*(?:\[[^\]]*\]\s*)?(?:fwd?|転送)\s*[:：]")
_HIDDEN_AT = re.compile(r"^(\S+) at (?=\S+\.\w+\s*(?:\(|$))")  # in Mailman's archives
_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")


def recognises(head: str) -> bool:
    header = _HEADER.match(head)
    return bool(header and all(needed.search(header[0]) for needed in _NEEDED))


def posts(export: Export) -> Posts:
    from email import message_from_bytes

    for where, data in _messages(export.file):
        try:
            yield where, checked(lambda: _post(message_from_bytes(data), where, export), where)  # noqa: B023
        except Unreadable as error:
            yield where, Unreadable(where, error.why)
        except RecursionError:
            yield where, Unreadable(where, "has parts that are nested too deeply. Leave it out.")


def _messages(file: File) -> Iterator[tuple[str, bytes]]:
    """`mailbox` reads only a file on disk, and this may lie in an archive."""
    lines: list[bytes] = []
    where, boxed, size = file.name, False, 0
    for number, line in enumerate(_lines(file), 1):
        if line.startswith(b"From ") and (not lines or (boxed and _SEPARATOR.match(line))):
            if lines:
                yield where, b"\n".join(lines)
            lines, where, boxed, size = [], f"{file.name}, line {number}", True, 0
        elif lines or line.strip():
            lines.append(_ESCAPED_FROM.sub(rb"\1", line) if boxed and line[:1] == b">" else line)
            if (size := size + len(line)) > LONGEST:
                raise Unreadable(where, f"has a message of over {LONGEST >> 20} MB. Remove it.")
    yield where, b"\n".join(lines)


def _lines(file: File) -> Iterator[bytes]:
    """As bytes, since each message names its own encoding."""
    if file.head(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):  # saved again by an editor
        yield from (line.encode("utf-8", "replace") for line in file.lines(None))
        return
    unfinished: list[bytes] = []
    for number, block in enumerate(file.blocks()):
        first, *others = (block if number else block.removeprefix(codecs.BOM_UTF8)).split(b"\n")
        unfinished.append(first)
        for line in others:
            yield b"".join(unfinished).rstrip(b"\r")
            unfinished = [line]
    yield from b"".join(unfinished).splitlines()


def _post(message: "Message", where: str, export: Export) -> Found:
    from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
    from email.utils import parseaddr, parsedate_to_datetime

    broken = CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
    headers = {name.lower(): value for name, value in reversed(list(message.raw_items()))}
    if "from" not in headers or any(isinstance(each, broken) for each in message.defects):
        return Unreadable(where, "begins a message that is cut off. Export or copy it again.")
    name, address = parseaddr(_HIDDEN_AT.sub(r"\1@", headers["from"]))
    if address and address in headers.get("list-post", ""):  # the list has put itself there
        name, address = parseaddr(headers.get("x-original-from") or headers.get("reply-to", ""))
        if address in headers["list-post"]:
            return LeftOut.anonymous
    if _is_automatic(headers, address):
        return LeftOut.bots
    name = _decoded(name, where)
    text, cut = own_words(_body(message, where, export), name, address)
    if message.get_content_maintype() == "multipart" and _has_message(message):
        cut += (LeftOut.forwards,)
    elif _FORWARD.match(_decoded(headers.get("subject", ""), where)):
        if not {LeftOut.forwards, LeftOut.quotations} & set(cut):
            return LeftOut.forwards  # nothing marks where the other's words begin
        cut = (*(kind for kind in cut if kind is not LeftOut.quotations), LeftOut.forwards)
    try:
        time = parsedate_to_datetime(headers.get("date", ""))
    except ValueError:
        time = None
    ids = (_MESSAGE_ID.findall(headers.get(key, "")) for key in ("references", "in-reply-to"))
    key = next(iter(_MESSAGE_ID.findall(headers.get("message-id", ""))), None)
    thread = next((found[0] for found in ids if found), key)
    return Post(name, address.lower() or None, text, time, key, thread, cut)


def _is_automatic(headers: dict[str, str], address: str) -> bool:
    """A discussion list marks people's mail as bulk too, but it says where to post."""
    bulk = headers.get("precedence", "").strip().lower() in ("bulk", "junk", "auto_reply")
    listed = "list-post" in headers or "x-ml-name" in headers or "list-id" in headers
    automatic = headers.get("auto-submitted", "no").strip().lower() != "no"
    return automatic or (bulk and not listed) or bool(_MACHINE.match(address))


def _has_message(message: "Message") -> bool:
    return any(part.get_content_type() == "message/rfc822" for part in message.walk())


def _body(message: "Message", where: str, export: Export) -> str:
    """The plain text if there is one, or else the HTML. Attachments are not the sender's words."""
    parts = sorted(_texts(message), key=lambda part: part.get_content_subtype() != "plain")
    if not parts:
        return ""
    part = parts[0]
    if coding := part.get("content-transfer-encoding"):  # `email` would not know "base64 "
        part.replace_header("content-transfer-encoding", str(coding).strip())
    data = part.get_payload(decode=True)
    if any(type(defect).__name__ == "InvalidBase64LengthDefect" for defect in part.defects):
        raise Unreadable(where, "begins a message that is cut off. Export or copy it again.")
    assert isinstance(data, bytes)
    text = _text(data, part.get_content_charset() or export.reading.encoding, where)
    if part.get_content_subtype() == "html":
        return from_html(text)
    if str(part.get_param("format")).lower() == "flowed":
        return unflowed(text, str(part.get_param("delsp")).lower() == "yes")
    return text


def _texts(part: "Message") -> Iterator["Message"]:
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for inner in part.get_payload():
            yield from _texts(inner)  # type: ignore[arg-type]
    elif part.get_content_type() in ("text/plain", "text/html") and not part.get_filename():
        yield part


def _decoded(header: str, where: str) -> str:
    from email.header import decode_header

    raw = header.encode("ascii", "surrogateescape")
    if b"=?" not in raw:
        return _text(raw, None, where)
    pieces = decode_header(raw.decode("latin-1"))
    return "".join(
        _text(data, charset, where) if isinstance(data, bytes) else data for data, charset in pieces
    )


def _text(data: bytes, charset: str | None, where: str) -> str:
    """Mailers name no encoding, or ASCII, or one of their own, for text that is in another."""
    with suppress(UnicodeError):  # recognising the encoding would take most of a mail's time
        if charset in (None, "utf-8", "us-ascii") and b"\x1b" not in data:
            return with_line_feeds(data.decode())
    with suppress(LookupError, Unreadable):
        return decode(data, where, charset)
    if b"\x1b$B" in data:  # Windows puts ① and ㈱ in ISO-2022-JP, where JIS X 0213 has them
        return data.replace(b"\x1b$B", b"\x1b$(Q").decode("iso2022_jp_2004", "ignore")
    return decode(data, where, None)
