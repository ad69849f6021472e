"""Texts in question: one file, an upload, a batch or its accounts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kakite.index.document import Document
from kakite.index.errors import Error
from kakite.index.reading import exports, formats
from kakite.index.reading.cleaning import clean, clean_name
from kakite.index.reading.decoding import decode
from kakite.index.reading.files import File, in_memory, on_disk
from kakite.index.reading.options import DEFAULT, Reading, Remembered, check_reading
from kakite.index.reading.problems import LeftOut, Skipped, Unreadable
from kakite.index.reading.sources import PathLike, SourceReader, existing, in_period, named_file
from kakite.index.reading.tables import NO_TEXT, Table


class Query(NamedTuple):
    """One of a batch. `author` is the true one, if known; with an `error`, `text` is empty."""

    name: str
    text: str
    author: str | None = None
    error: str | None = None


def read_text(path: PathLike, reading: Reading = DEFAULT) -> str:
    """The text of one file. A mail, or the export of one account, gives the writer's own words."""
    check_reading(reading)
    found = existing(path)
    if found.is_dir():
        raise Error(f"{found}: is a folder. Name a file in it, or ask about each with --batch.")
    return _one_text(named_file(found), reading, found.parent)


def decode_text(data: bytes, name: str, reading: Reading = DEFAULT) -> str:
    """The text of a file's content, as from standard input or an upload."""
    return _one_text(in_memory(data, name), reading)


def read_lines(path: PathLike) -> list[str]:
    """The lines that are not blank, as of a list of names."""
    file = on_disk(existing(path))
    found = [line.strip() for line in decode(file.read(), file.name, None).split("\n")]
    if not any(found):
        raise Error(f"{file.name}: is empty. List one name on each line.")
    return list(filter(None, found))


def read_queries(path: PathLike, reading: Reading = DEFAULT) -> Iterator[Query]:
    """Every row of a table, or every file of a folder or archive, named by its id or place.

    A row or file that is empty or at fault gives a query with an `error`, so that answers line
    up with the input. A table whose columns cannot be found raises.
    """
    check_reading(reading)
    found = existing(path)
    name = on_disk(found).name
    count = 0
    for item in SourceReader(for_queries(reading), needs_author=False).read(found):
        if isinstance(item, Document):
            yield Query(item.id or item.source or "", item.text, item.author or None)
        elif isinstance(item, LeftOut) or (isinstance(item, Skipped) and item.why != NO_TEXT):
            continue
        elif isinstance(item, Unreadable) and item.where == name:
            raise item
        else:
            yield Query(item.where, "", error=str(item))
        count += 1
    if not count and reading.period():
        raise Error(f"{name}: holds no texts of that period.")
    if not count:
        raise Error(f"{name}: holds no texts.")


def for_queries(reading: Reading) -> Reading:
    """What was kept out of the index is often just what is asked about."""
    globs = tuple(glob for glob in reading.exclude if not isinstance(glob, Remembered))
    return replace(reading, exclude=globs)


def by_account(documents: Iterable[Document]) -> list[Query]:
    """One query for each account, under the last name that it used. Namesakes get their ids."""
    names: dict[str, str] = {}
    posts: dict[str, dict[object, str]] = {}
    for each in documents:
        if not (isinstance(each, Document) and isinstance(each.author, str)):
            raise Error(f"expected a kakite.Document with an author, not {each!r:.60}.")
        name = clean_name(each.author)
        key = each.account or name
        names[key] = name
        own = posts.setdefault(key, {})
        own[(each.time, each.text) if each.time else len(own)] = each.text  # exports may overlap
    owners = Counter(name for key, name in names.items() if key != name)
    for key, name in list(names.items()):  # as in an index: Reddit's older posts have no account id
        if key != name and owners[name] == 1 and name in names:
            del names[name]
            posts[key] = dict(enumerate([*posts.pop(name).values(), *posts[key].values()]))
    uses = Counter(names.values())
    return [
        Query(name if uses[name] == 1 or key == name else f"{name} ({key})", joined(own.values()))
        for (key, name), own in zip(names.items(), posts.values(), strict=True)
    ]


def joined(posts: Iterable[object]) -> str:
    """Posts as one text. Each is cleaned by itself, as those of an index are."""
    texts = [post.text if isinstance(post, Document) else post for post in posts]
    for text in texts:
        if not isinstance(text, str):
            raise Error(f"a post must be a string, not {text!r:.60}.")
    return "\n".join(filter(None, map(clean, map(str, texts))))


def _one_text(file: File, reading: Reading, folder: Path | None = None) -> str:
    if file.suffix in formats.ARCHIVES:
        from kakite.index.reading import archives

        with archives.members(file) as files:
            if found := exports.find(files)[0]:
                return _one_account(found.values(), file.name, reading)
            texts = [member for member in files if member.suffix in formats.TEXTS]
            if len(texts) == 1:  # as Aozora Bunko hands out a work
                return _one_text(texts[0], reading)
        raise Unreadable(file.name, f"holds {len(texts)} texts, not one. Use --batch.")
    if found := exports.find([file], folder)[0]:
        return _one_account(found.values(), file.name, reading)
    if file.suffix in formats.TABLES:
        raise Unreadable(file.name, "is a table, not one text. Ask about its rows with --batch.")
    if reading.period():
        raise Unreadable(file.name, "is one text, with no dates. Leave out --since and --until.")
    text = formats.text(file, reading)
    exports.refuse_log(text, file.name, file)
    if not text.strip():
        raise Unreadable(file.name, NO_TEXT)
    return text


def _one_account(found: Iterable[exports.Export], name: str, reading: Reading) -> str:
    table = Table(reading, needs_author=False)
    posts = []
    for item in in_period((item for export in found for item in export.rows(table)), reading):
        if isinstance(item, Unreadable):
            raise item
        if isinstance(item, Document):
            posts.append(item)
            if (item.account or item.author) != (posts[0].account or posts[0].author):
                raise Unreadable(
                    name,
                    f"is a chat or a mailbox of several people ({posts[0].author}, {item.author}), "
                    "not one text. Ask about each of them with --batch and --by-author.",
                )
    if not posts:
        raise Unreadable(name, NO_TEXT)
    return by_account(posts)[0].text
