"""HTML: the text that a browser shows, without ruby, notes or navigation."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from kakite.index.errors import require
from kakite.index.reading import aozora, gutenberg
from kakite.index.reading.files import File
from kakite.index.reading.formats import markup
from kakite.index.reading.formats.markup import BLOCK, LINE
from kakite.index.reading.options import Reading
from kakite.index.reading.work import Work

_NOT_SHOWN = {"head", "title", "script", "style", "template", "datalist", "svg"}
_NOT_SHOWN |= {"annotation", "annotation-xml"}
_FALLBACKS = {"noscript", "noframes", "noembed", "iframe", "object", "applet"}
_FALLBACKS |= {"video", "audio", "canvas", "meter", "progress"}
_LEFT_OUT = _NOT_SHOWN | _FALLBACKS | {"rt", "rtc", "rp", "nav", "select", "button", "textarea"}
# Words of `role` and `epub:type`, and of `class` where they are a widespread convention.
_ROLES = {
    *("navigation", "toc", "landmarks", "loi", "pagebreak", "cover", "titlepage", "halftitlepage"),
    *("imprint", "colophon", "copyright-page", "noteref", "footnote", "footnotes", "endnote"),
    *("endnotes", "rearnote", "rearnotes"),
}
_CLASSES = {"sr-only", "visually-hidden", "screen-reader-text", "pagenum", "kaeriten", "okurigana"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "div", "dt"),
    *("figcaption", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main"),
    *("ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_HIDING = re.compile(
    r"(?i)(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide:all)"
)
_SHRUNK = re.compile(r"(?i)font-size\s*:\s*0(?![.\d])")  # the elements within may set it again
_MOST_RULES = 500
# An HTML parser takes XHTML's <title/> or <span/> for a start tag that is never closed.
_SELF_CLOSED = re.compile(r"(?i)<(?!br\b)([a-z][\w:]*+)(\s[^<>]*)?/>")

_AOZORA = 'meta[content="青空文庫"], .bibliographical_information, img.gaiji, h1.title ~ h2.author'
_AOZORA_END = {"bibliographical_information", "after_text", "notation_notes"}
_AOZORA_HEAD = ":is(h1, h2):is(.title, .subtitle, .author, .editor, .translator, .henyaku)"
_OLD_RUBY = re.compile("<!R>([^（\n]{0,200})（[^（）\n]{0,100}）")
_GAIJI_CODE = re.compile(r"([12])[-_](\d\d)[-_](\d\d)\.\w+$")


def read(data: bytes, file: File, reading: Reading) -> Work:
    html = markup.decode(data, file.name, reading)
    page = parse(html)
    if (main := page.css_first("div.main_text")) and page.css_first(_AOZORA):
        head = [_text([node]) for node in page.css(_AOZORA_HEAD)]
        return Work(_text(_aozora_body(main), literal=True), aozora.parse_title_block(head))
    text = visible_text([page])
    if aozora.has_colophon(text) and (author := page.css_first("h1 ~ h2")):
        # Before 2002, Aozora Bunko's pages were its text files with headings for a title block.
        head_end = re.search(f"(?m)^{re.escape(_text([author]))}$(?:\n.{{1,20}}訳$)?", text[:400])
        if head_end:
            text = re.sub("\n+", "\n", text[: head_end.end()]) + "\n" + text[head_end.end() :]
    return Work(text)


def parse(html: str) -> Any:
    parser = require("selectolax.lexbor", "formats").LexborHTMLParser
    return parser(_SELF_CLOSED.sub(r"<\1\2></\1>", _OLD_RUBY.sub(r"\1", html)))


def visible_text(pages: list[Any]) -> str:
    hidden = {key for page in pages for key in _hidden_by_style(page)}
    has_ruby = any(page.css_first("rt") for page in pages)
    return _text([page.root for page in pages], hidden, literal=has_ruby)


def _text(nodes: Iterable[Any], hidden: Iterable[int] = (), literal: bool = False) -> str:
    """With `literal`, ruby has markup of its own, so that 《》 are the author's."""
    source = "".join(_pieces(list(nodes), set(hidden)))
    text = markup.lay_out(source)
    if gutenberg.is_book(text):  # its credits are found paragraph by paragraph
        text = markup.lay_out(source, "\n\n")
    return aozora.as_literal(text) if literal else text


def _pieces(nodes: list[Any], hidden: set[int]) -> Iterator[str]:
    stack: list[tuple[Any, bool]] = [(node, False) for node in reversed(nodes)]
    while stack:
        node, verbatim = stack.pop()
        if node is None:
            yield BLOCK
        elif node.tag == "-text":
            content = node.text_content or ""
            yield markup.verbatim(content) if verbatim else content
        elif node.tag == "br":
            yield LINE
        elif node.tag == "img":
            yield _gaiji(node.attributes)
        elif node.is_element_node and node.mem_id not in hidden and not _is_left_out(node):
            if node.tag in _BLOCKS or node.tag == "html":
                yield BLOCK
                stack.append((None, False))
            children = list(node.iter(include_text=True))
            stack.extend((child, verbatim or node.tag == "pre") for child in reversed(children))


def _is_left_out(node: Any) -> bool:
    said = node.attributes
    if node.tag in _LEFT_OUT or (node.tag == "dialog" and "open" not in said):
        return True
    roles = f"{said.get('role')} {said.get('epub:type')}".replace("doc-", "")
    if said and not _ROLES.isdisjoint(roles.split()):
        return True
    if not said or node.tag in ("html", "body"):  # a page may hide itself until it has loaded
        return False
    return (
        "hidden" in said
        or bool(_HIDING.search(said.get("style") or ""))
        or (bool(_SHRUNK.search(said.get("style") or "")) and not any(node.iter()))
        or not _CLASSES.isdisjoint((said.get("class") or "").split())
    )


def _hidden_by_style(page: Any) -> set[int]:
    """The elements whose last rule about showing them hides them, at any size of window."""
    sheet = re.sub(r"(?s)/\*.*?(?:\*/|$)|<!--|-->", "", " ".join(s.text() for s in _sheets(page)))
    rules = []
    opened: list[str] = []
    pieces = re.split("([{}])", sheet)
    for before, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            opened.append(before.rpartition(";")[2].strip())
        elif opened:
            selector, hides = opened.pop(), bool(_HIDING.search(before))
            if not opened if hides else re.search(r"(?i)display\s*:|visibility\s*:", before):
                rules.append((selector, hides))
    hidden: set[int] = set()
    unknown_selector = require("selectolax.lexbor", "formats").SelectolaxError
    for selector, hides in rules[:_MOST_RULES]:
        if hides or hidden:
            with suppress(unknown_selector):
                nodes = {n.mem_id for n in page.css(selector) if n.tag not in ("html", "body")}
                (hidden.update if hides else hidden.difference_update)(nodes)
    return hidden


def _sheets(page: Any) -> list[Any]:
    return [s for s in page.css("style") if s.attributes.get("media") in (None, "all", "screen")]


def _aozora_body(node: Any) -> Iterator[Any]:
    """A stray </div> can close main_text early, so the body runs on to the colophon."""
    yield node
    while (node := node.next) is not None:
        classes = (node.attributes.get("class") or "").split() if node.is_element_node else ()
        if not _AOZORA_END.isdisjoint(classes) or _text([node]).startswith("底本"):
            return
        yield node


def _gaiji(said: dict[str, str | None]) -> str:
    """Aozora Bunko draws a character outside JIS, in a file that is named for its code."""
    if said.get("class") != "gaiji":
        return ""
    code = _GAIJI_CODE.search(said.get("src") or "")
    note = "-".join(code.groups()) if code else said.get("alt") or ""
    return note if len(note) == 1 else aozora.character(note)
