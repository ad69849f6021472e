"""HTML in a post. Most posts have none, and `a<b`, `<3` and `<name>` are the writer's own."""

import html
import re
from html.entities import html5

_BLOCKS = "p|div|li|ul|ol|dl|dt|dd|tr|table|h[1-6]|hr|pre|blockquote|center|section|article|figure"
_BLOCKS += "|figcaption|details|summary|header|footer|aside|main|caption|address"
_HIDDEN = "blockquote|head|script|style|rt|rp"
_INLINE = (
    "a|b|i|u|s|em|strong|span|font|img|code|small|big|sub|sup|strike|del|ins|mark|tt|wbr|ruby|rb|"
    "td|th|tbody|thead|html|body|meta|link|iframe|video|audio|source|abbr|cite|q|kbd|time|label|"
    r"var|samp|dfn|bdi|nobr|picture|button|input|col|colgroup|tfoot|(?:[ovw]|st\d):\w+"
)
_NAMES = f"br|{_BLOCKS}|{_HIDDEN}|{_INLINE}"
_ATTRIBUTES = r"""\s[^<>=]*=(?:(?:"[^"<]*"|[^<>"])*+|[^<>]*)"""  # a quoted value may hold ">"
_TAG = re.compile(
    rf"(?is)<(/?)({_NAMES})(?:{_ATTRIBUTES}|\s*/?)>"
    r"|<!--(?:(?!<!--).)*?-->|<!(?:--|doctype|\[(?:end)?if)[^<>]*>"
)
_FORUM_QUOTE = re.compile(r"(?i)\[(/?)quote(?:[=: ][^\[\]\n]*)?\]")
# One opening tag alone may be a word about HTML.
_SURE_SIGN = re.compile(rf"(?i)<(?:/(?:{_NAMES})|[bh]r\s*/?|p|(?:{_NAMES}){_ATTRIBUTES})>")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|(\w{2,31}));")
_BLOCK, _HIDES = (
    frozenset(names.replace("h[1-6]", "h").split("|")) for names in (_BLOCKS, _HIDDEN)
)
_EDGE = "\0"  # of a block; several in a row make one line end
_EDGES = re.compile("\n?\0+")


def without_html(text: str) -> str:
    """What a browser would show, less block quotations. Line ends that were typed stay."""
    if "[/" in text and "[/quote" in text.lower():  # as phpBB and its like store a quotation
        text = _FORUM_QUOTE.sub(r"<\1blockquote>", text)
    if "<" in text and _SURE_SIGN.search(text):
        text = _without_tags(text)
    return unescaped(text)


def unescaped(text: str) -> str:
    """`html.unescape` alone would also change `a&copy=1`, which is no entity."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    if entity[1] and f"{entity[1]};" not in html5:
        return entity[0]
    return " " if entity[1] == "nbsp" else html.unescape(entity[0])


def _without_tags(text: str) -> str:
    first, *rest = _TAG.split(text)
    pieces, hidden = [first], 0
    for closing, tag, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        name = (tag or "").lower().rstrip("123456")
        if name in _HIDES:
            hidden = max(hidden + (-1 if closing else 1), 0)
        if hidden:
            continue
        if name == "br" or name in _BLOCK:
            pieces[-1] = pieces[-1].rstrip(" \t\r\n")
            pieces += ["\n" if name == "br" else _EDGE, after.lstrip(" \t\r\n")]
        else:
            pieces.append(after)
    return _EDGES.sub("\n", "".join(pieces)).strip("\n")
