"""A thread of 5ch or a board like it, as .dat: name<>mail<>date and ID<>body<>title."""

import itertools
import re
from collections import Counter

from kakite.index.reading.exports.export import Export, Found, Post, Posts
from kakite.index.reading.markup import without_html
from kakite.index.reading.problems import LeftOut, Unreadable
from kakite.index.reading.times import meanings

NAME = "5ch"

_FIRST = re.compile(r"(?m)^[^\n]{0,300}?<>[^\n<]{0,100}<>\d{2,4}/\d\d?/\d\d?[^\n]*<>")
_STAMP = re.compile(r"\d{2,4}/\d\d?/\d\d?(?:\(.{1,3}\))? ?(?:\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)?")
_ID = re.compile(r"ID:([\w+/.=-]{4,})", re.ASCII)  # ID:??? hides it
_TRIP = re.compile(r"◆ ?([\w./+!]{8,12})", re.ASCII)
_ADDED = re.compile(
    r"</b>.*?(?:<b>|$)|[@＠](?:転載は禁止|無断転載は禁止).*"
)  # to a name, by the board
_NAMELESS = re.compile(r"(?i)名[無な]|ななし|ナナシ|名も[無な]|774|７７４|以下、|anonymous|^$")
_NOT_TYPED = re.compile(r"(?m)^(?:sssp://|!extend:|VIPQ2_EXTDAT:).*\n?")
_THREAD = 1000  # posts
_FEWEST_NAMELESS = 20
_CUT_OFF = "has fewer than the five fields of a post, so it is cut off. Fetch the thread again."


def recognises(head: str) -> bool:
    return "<>" in head.partition("\n")[0] and bool(_FIRST.search(head[:4000]))


def posts(export: Export) -> Posts:
    thread, usual = None, _usual_name(export)
    for number, (where, line) in enumerate(export.lines(), 1):
        if not line.strip("\x1a \t"):
            continue
        fields = _fields(line)
        if len(fields) < 5:
            yield where, Unreadable(where, _CUT_OFF)
            continue
        if thread is None:  # a file's name may be anything, and titles recur
            title = " ".join(without_html(fields[4]).split())
            thread = f"{title} {re.sub('[^0-9]', '', fields[2].partition('ID:')[0])}"
        yield where, _post(fields, usual, thread, f"{thread}/{number}")


def _fields(line: str) -> list[str]:
    """したらば puts the post's number first, and the ID last."""
    fields = line.replace("&gt&gt", "&gt;&gt;").split("<>")
    if len(fields) > 5 and fields[0].isdigit() and _STAMP.match(fields[3]):
        return [*fields[1:3], f"{fields[3]} ID:{''.join(fields[6:7])}", *fields[4:6]]
    return fields


def _name(signed: str) -> str:
    return without_html(_TRIP.sub("", _ADDED.sub("", signed))).strip()


def _usual_name(export: Export) -> str | None:
    """Each board has its own name for the nameless. It is the one that most posts bear."""
    lines = itertools.islice(export.lines(), _THREAD)
    names = Counter(_name(_fields(line)[0]) for _, line in lines)
    name, count = max(names.items(), key=lambda pair: pair[1], default=(None, 0))
    return name if count >= max(_FEWEST_NAMELESS, names.total() * 2 / 3) else None


def _post(fields: list[str], usual: str | None, thread: str, key: str) -> Found:
    signed, _, stamp, body = fields[:4]
    if not (date := _STAMP.match(stamp.strip())):
        return LeftOut.placeholders if "あぼーん" in signed + stamp else LeftOut.notices
    name = _name(signed)
    nameless = _NAMELESS.search(name) or (name == usual and "◆" not in signed)
    if trip := _TRIP.search(signed):
        account: str | None = f"◆{trip[1]}"
    elif daily := _ID.search(stamp):
        account = f"ID:{daily[1]}"
    elif nameless:
        return LeftOut.anonymous
    else:
        account = None
    text = _NOT_TYPED.sub("", without_html(body.strip(" ")))
    time = next(iter(meanings(date[0], ("ymd",))), None)
    return Post("" if nameless else name, account, text, time, key, thread)
