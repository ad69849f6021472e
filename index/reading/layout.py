"""What the place of a file in a folder or archive says about its author."""

import itertools
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

from kakite.index.reading.cleaning import clean_name
from kakite.index.reading.file_names import (
    Named,
    have_titles,
    is_collection,
    is_common_word,
    read_names,
)
from kakite.index.reading.files import File
from kakite.index.reading.formats import ARCHIVES, TABLES
from kakite.index.reading.problems import Skipped, Unreadable

_CHECKOUT = re.compile(r"(?:^|/)cards/(\d+)/files/")
_MIRRORED = re.compile(r"(\d+)/(?:pg)?\1(?:-[08h])?")  # as Project Gutenberg's books are
_ABOUT = re.compile(r"(?i)(readme|licen[cs]e|copying)(?:[._-].{2,5})?")
# Any other kind may hold writing, so it is read or refused, and never just passed over.
_NOT_WRITING = re.compile(
    r"\.(?:jpe?g|png|gif|bmp|tiff?|webp|avif|heic|svg|ico|psd|mp[34]|m4[av]|wav|ogg|opus|flac|aac"
    r"|mov|avi|mkv|webm|[ot]tf|woff2?|css|js|py[c]?|ipynb|r|rmd|rproj|rdata|rds|sh|bat|ps1|exe|dll"
    r"|ya?ml|toml|ini|cfg|cff|lock|xsl|xslt|xsd|dtd|rng|odd|opf|ncx|md5|sha\d+|lnk|url|bak|tmp|mdb)"
)
_VOTERS = 7


@dataclass(frozen=True)
class Place:
    """The author and group that a file's place gives it.

    Outside the authors' folders, `named` is what the file's name says. With `by_name` all the
    files beside it have such a name, which then outranks a title block. `doubt` says why the author
    cannot be trusted. In an Aozora Bunko checkout, `card` holds some files of the same author.
    An `optional` table lies among texts, and may just describe them.
    """

    author: str | None = None
    group: str | None = None
    named: Named | None = None
    by_name: bool = False
    doubt: Unreadable | None = None
    card: tuple[File, ...] | None = None
    optional: bool = False


def place_alone(file: File, author: str | None) -> Place:
    """The place of a file that was named by itself."""
    (named,) = read_names([file.stem])
    if named is None or named.unlikely:
        return Place(author)
    doubt = None if author else _doubt(file, named, file.name)
    return Place(author, named=named, by_name=True, doubt=doubt)


def arrange(
    files: Sequence[File],
    name: str,
    given: Place,
    wrapper: str | None,
    claimed: Container[str] = (),
) -> Iterator[tuple[File, Place] | Skipped]:
    """Each file with its place, in order of name.

    One folder around everything is looked through if it is called `wrapper`, as after unpacking
    on Windows, or if `wrapper` is None, as in an archive. Files whose names are `claimed` name
    their own authors, as tables do, whatever their suffix.
    """
    files = sorted(files, key=lambda file: [clean_name(part) for part in file.parts])
    if any(map(_card, files)):
        yield from _checkout(files, given)
        return
    saved = {f"{file.stem}_files" for file in files if file.suffix in (".htm", ".html")}
    skips = {file.name: skip for file in files if (skip := _passed_over(file, claimed, saved))}
    usable = [file for file in files if file.name not in skips]
    texts = [file for file in usable if _is_text(file) and file.name not in claimed]
    depth = _wrapping(usable, texts, wrapper)
    loose = [file for file in texts if len(file.parts) == depth + 1]
    names = _names(loose)
    in_folders = len(loose) < len(texts) and given.author is None
    if in_folders and len(names) > max(1, len(texts) // 10):
        raise Unreadable(
            name,
            f"has both author folders and files named like author_title ({loose[0].parts[-1]}). "
            "Move the files into folders, or leave out one kind with --exclude.",
        )
    doubts = _folder_doubts(texts, depth, name) if in_folders else {}
    place = Place(card=given.card, optional=given.optional or bool(texts))
    for file in files:
        folders = [clean_name(part) for part in file.parts[depth:-1]]
        if file.name in skips:
            yield skips[file.name]
        elif given.author is not None:
            group = given.group or next(iter(folders), None)
            yield file, replace(given, group=group, optional=place.optional)
        elif folders and folders[0].isdigit() and _MIRRORED.fullmatch(f"{folders[-1]}/{file.stem}"):
            yield file, replace(place, named=Named(folders[0]))
        elif folders:
            group, doubt = next(iter(folders[1:]), None), doubts.get(file.name)
            yield file, replace(place, author=folders[0], group=group, doubt=doubt)
        elif in_folders and file.suffix not in TABLES and file.name not in claimed:
            yield Skipped(file.name, "is outside the author folders.")
        else:
            named = names.get(file.name)
            doubt = _doubt(file, named, name) if named else None
            yield file, replace(place, named=named, by_name=len(names) == len(loose), doubt=doubt)


def _names(files: Sequence[File]) -> dict[str, Named]:
    found = zip(files, read_names([file.stem for file in files]), strict=True)
    return {file.name: named for file, named in found if named}


def _doubt(file: File, named: Named, whole: str) -> Unreadable | None:
    if named.unlikely:
        return Unreadable(
            file.name,
            f"could be by {named.author!r}, or all of {whole} could be one person's writing. "
            "Name that person with --author, or put each author's files in a folder of their name.",
        )
    if named.other:
        return Unreadable(
            file.name,
            f"could be by {named.author!r} or by {named.other!r}. Put each author's files in a "
            "folder of their name, and name the folder that holds those; or use --author.",
        )
    return None


def _folder_doubts(texts: Sequence[File], depth: int, name: str) -> dict[str, Unreadable | None]:
    """A folder may be no author if its name is a common word, if it is the only one, or if all
    the folders hold files such as author_title.
    """
    nested = (file for file in texts if len(file.parts) > depth + 1)
    folders = {
        folder: list(inside)
        for folder, inside in itertools.groupby(nested, lambda file: clean_name(file.parts[depth]))
    }
    common = set(filter(is_common_word, folders))
    parted = len(folders) == 1 or all(
        have_titles([file.stem for file in inside]) for inside in folders.values()
    )
    doubts = {}
    for folder, inside in folders.items():
        unlikely = folder in common and 2 * len(common) >= len(folders)
        others = _authors_named(inside, depth + 1) if parted or folder in common else {}
        if folder.casefold() in {other.casefold() for other in others.values()}:
            continue
        for file in inside if unlikely or others else ():
            other = others.get(file.name)
            doubts[file.name] = _doubt(file, Named(folder, other, other is None), name)
    return doubts


def _authors_named(texts: Sequence[File], depth: int) -> dict[str, str]:
    """Each file's author, if those at `depth`, or in a folder such as corpus/ there, are named
    for several likely ones.
    """
    inner = [file for file in texts if len(file.parts) > depth + 1]
    if not all(is_collection(file.parts[depth]) for file in inner):
        return {}
    texts = inner or texts
    found = {
        name: named.author
        for name, named in _names(texts).items()
        if not named.unlikely and not named.author.isdigit()
    }
    return found if len(found) == len(texts) and len(set(found.values())) > 1 else {}


def _checkout(files: Sequence[File], given: Place) -> Iterator[tuple[File, Place] | Skipped]:
    for card, grouped in itertools.groupby(files, _card):
        works = list(grouped)
        texts = [file for file in works if file.suffix == ".txt"]
        voters = tuple(texts[:: len(texts) // _VOTERS + 1])
        for file in works:
            if card and file.suffix in (".txt", ".zip"):
                yield file, replace(given, card=voters)
            else:
                yield Skipped(file.name, "is not the text file of an Aozora Bunko work.")


def _passed_over(file: File, claimed: Container[str], saved: set[str]) -> Skipped | None:
    if any(part.startswith(".") for part in file.parts):
        return Skipped(file.name, "is hidden.")
    if _ABOUT.fullmatch(file.stem):
        return Skipped(file.name, "describes the corpus.")
    if not saved.isdisjoint(file.parts[:-1]):
        return Skipped(file.name, "was saved along with a web page.")
    if file.name not in claimed and _NOT_WRITING.fullmatch(file.suffix):
        return Skipped(file.name, f"{file.suffix} files are not read.")
    return None


def _is_text(file: File) -> bool:
    return file.suffix not in TABLES and file.suffix not in ARCHIVES


def _card(file: File) -> str | None:
    found = _CHECKOUT.search(file.name.replace("\\", "/"))
    return found[1] if found else None


def _wrapping(files: Sequence[File], texts: Sequence[File], wrapper: str | None) -> int:
    """How many outer folders are packaging. One that holds just texts is their author's."""
    depth = 0
    while files and all(len(file.parts) > depth + 1 for file in files):
        top, *others = {clean_name(file.parts[depth]) for file in files}
        if others:
            break
        if not is_collection(top):
            flat = texts and all(len(file.parts) == depth + 2 for file in texts)
            names = read_names([file.stem for file in texts]) if flat else []
            own = any(
                named is None or (named.unlikely and not named.author.isdigit()) for named in names
            )
            if own or (wrapper is not None and top != clean_name(wrapper)):
                break
        depth += 1
    return depth
