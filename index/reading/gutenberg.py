"""Project Gutenberg books, without the header, credits and licence of any period."""

import re

from kakite.index.reading.work import TitleBlock

_NAME = r"(?:(?:THE|THIS|DIESES?) )?(?:COPYRIGHTED )?PROJE[CK]T GUTENBERG"
_TITLE = r"[^\n*]{0,300}(?:(?:\n[^\n*]{1,300}){0,2}\*\*+)?"  # a long one is wrapped
_MARKER = (
    r"(?im)^[ \t]{0,40}(?:"
    rf"(?P<start>\*[* ]{{0,9}}START OF {_NAME}{_TITLE}|START OF {_NAME} E-?(?:BOOK|TEXT)"
    r"|To contact Project Gutenberg of Australia go to|Project Gutenberg Canada ebook #)"
    rf"|(?P<end>\*[* ]{{0,9}}END OF {_NAME}{_TITLE}|[* ]{{0,9}}START: FULL LICENSE)"
    rf"|(?P<sign_off>(?:(?:THE )?END OF|ENDE|FIN DE) (?:{_NAME}|(?:THE|THIS|DIESES) E-?TEXT))"
    # In the 1990s the licence, then called the small print, came first. Later it came last.
    r"|(?P<small_print>\*{0,9} ?START[* ]{0,4}THE SMALL PRINT)"
    r"|(?P<small_print_end>\*{0,9} ?END[* ]{0,4}THE SMALL PRINT|\[\"Small Print\" V\.)"
    r").*"
)
_FIRST_LINE = re.compile(
    r"(?i)[\W_]{0,80}(?:the )?project gutenberg(?:['’]s)? e-?(?:text|book)(?: of|,|:)? +"
    r"(?:(?P<title>[^\n]{1,200}?),? by (?P<author>[^\n*#(\[]{2,80}))?"
)
_CREDIT = (
    r"(?i)\A\W*(?:(?:produced|prepared|transcribed|scanned|typed|digiti[sz]ed|proofread|proofed)"
    r"(?: and \w+)? (?:by|from)\b|(?:title|author|release date|credits|language):"
    r"|transcriber['’]?s? notes?\b)"
    r"|project\s+gutenberg|gutenberg\.(?:org|net)|distributed\s+proofread|pgdp\.|\be-?(?:text|book)\b"
)
_INSERTED = r"\[Illustration(?:[:.][^\[\]]{0,1000})?\]|\[End of [^\[\]]{1,200}, by [^\[\]]{1,80}\]"
_INSERTED += r"|<<THIS ELECTRONIC VERSION OF [^<>]{0,1000}>>"
_PARAGRAPH_BREAK = r"(\n(?:[ \t]*\n)+)"
_EDGE = 12  # paragraphs at each end that may be credits
_LONGEST_CREDIT = 1_500
_LONGEST_HEADER = 20_000


def is_book(text: str) -> bool:
    """A text that merely speaks of Project Gutenberg is none."""
    if "utenberg" not in text and "UTENBERG" not in text and "SMALL PRINT" not in text:
        return False
    for marker in re.finditer(_MARKER, text):
        if marker.lastgroup != "sign_off" or re.search(r"(?i)\be-?(text|book)|, by ", marker[0]):
            return True
    return bool(_FIRST_LINE.match(text)) and _field("Title", text[:_LONGEST_HEADER]) != ""


def strip_boilerplate(text: str) -> str:
    """The body of a book, or of several that were joined; any other text unchanged."""
    if not is_book(text):
        return text
    bodies, opening = [], ""
    at, before = 0, "top"
    for marker in (*re.finditer(_MARKER, text), None):
        between = text[at : marker.start() if marker else None]
        after = marker.lastgroup if marker else "end"
        closed = after in ("end", "sign_off")
        if (
            before == "start"
            or (before == "top" and closed)
            or (before == "small_print_end" and (closed or len(between) > _LONGEST_HEADER))
        ):
            bodies.append(between)
        elif before == "top" and after == "small_print":
            opening = between
        at, before = marker.end() if marker else at, after or ""
    return "\n\n".join(filter(None, map(_without_credits, bodies))) or _without_credits(opening)


def title_block(text: str) -> TitleBlock | None:
    """What the header says, or None for any other text."""
    if not is_book(text):
        return None
    head = text[:_LONGEST_HEADER]
    title, author = _field("Title", head), _field("Authors?", head)
    if not author and (first := _FIRST_LINE.match(head)) and first["author"]:
        title, author = title or first["title"], first["author"].strip()
    unsigned = re.search(r"(?i)\n| and |^(various|anonymous|unknown)$", author)
    return TitleBlock(title, "" if unsigned else author, _field("Translators?", head) != "")


def _field(name: str, head: str) -> str:
    """A value goes on in indented lines."""
    found = re.search(rf"(?m)^[ \t]*{name}: *(\S.*(?:\n[ \t]{{2,}}[^\s:][^:\n]*$)*)", head)
    return found[1].strip() if found else ""


def _without_credits(body: str) -> str:
    pieces = re.split(_PARAGRAPH_BREAK, re.sub(_INSERTED, "", body).strip("\n") + "\n\n")[:-1]
    last = len(pieces) - 2 * _EDGE
    kept = (
        pieces[at] + pieces[at + 1]
        for at in range(0, len(pieces), 2)
        if 2 * _EDGE <= at < last
        or len(pieces[at]) > _LONGEST_CREDIT
        or not re.search(_CREDIT, pieces[at])
    )
    return "".join(kept).rstrip().lstrip("\n")
