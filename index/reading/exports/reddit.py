"""Reddit's comments and submissions, one JSON object a line, as in the Pushshift dumps."""

import re
from typing import Any

from kakite.index.reading.exports.export import BOT_NAME, Export, Found, Post, Posts, each, time_of
from kakite.index.reading.formats import records
from kakite.index.reading.markup import unescaped
from kakite.index.reading.problems import LeftOut
from kakite.index.reading.tables import NOBODY, Table

NAME = "Reddit"

_KEYS = [
    re.compile(rf'"(?:{names})"\s*:')
    for names in ("created_utc", "author", "body|selftext", "subreddit|link_id|parent_id")
]
_BOT = re.compile(r"(?i)\bI(?: am|'m) a bot\b[,.]")
_REMOVED = re.compile(r"(?i)\[ ?(?:deleted|removed)(?: by \w+)? ?\]")
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:https?://|/)(?:[^()\s]|\([^()\s]*\))*+\)")
_SPOILER = re.compile(r">!([^!\n]*(?:![^<!\n][^!\n]*)?)!<")  # it would pass for a quotation


def recognises(head: str) -> bool:
    return bool(re.match(r"\[?\s*\{", head)) and all(key.search(head) for key in _KEYS)


def posts(export: Export) -> Posts:
    return each(records.objects(export.file, Table(export.reading)), _post)


def _post(record: dict[str, Any]) -> Found:
    name, comment = record["author"] or "[deleted]", "body" in record
    text = record["body" if comment else "selftext"] or ""
    if BOT_NAME.search(name) or name.endswith("-ModTeam") or _BOT.search(text):
        return LeftOut.bots
    if _REMOVED.fullmatch(text):
        return LeftOut.placeholders
    if name in NOBODY:
        return LeftOut.anonymous
    if not comment:
        if record.get("crosspost_parent"):
            return LeftOut.reposts
        if record.get("is_self", True):  # a link's title is usually the page's headline
            text = f"{record.get('title') or ''}\n{text}"
    text = unescaped(text).replace("&#x200B;", "")  # the editor's filler for an empty line
    text = _SPOILER.sub(r"\1", _LINK.sub(r"\1", text))
    key = record.get("id") and f"{'t1' if comment else 't3'}_{record['id']}"
    time = time_of(record["created_utc"])
    thread = record.get("link_id") if comment else key
    return Post(name, record.get("author_fullname"), text, time, key, thread)
