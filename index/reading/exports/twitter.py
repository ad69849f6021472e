"""The archive of an X (Twitter) account: data/tweets.js, with account.js beside it."""

import re
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any

from kakite.index.reading.exports.export import Export, Found, Post, Posts, each, listed, time_of
from kakite.index.reading.json_stream import JsonStream
from kakite.index.reading.markup import unescaped
from kakite.index.reading.problems import LeftOut, Unreadable

NAME = "X"
ROOT = 1
BESIDE = re.compile(
    r"(?:data/)?[^/]*\.js|data/(?:README\.txt|\w+_media/.*)|assets/(?:fonts|images|js)/.*"
    r"|Your archive\.html"
)

_TWEETS = re.compile(r"window\.YTD\.(?:tweets?|community_tweet)\.part\d+\s*=")
_RETWEET = re.compile(r"RT @\w+:")
_QUOTED = re.compile(r"\s+[RQ]T @\w+:.*", re.DOTALL)  # a comment, and then another's words
_ADDRESSEES = re.compile(r"^(?:@\w+\s+)+", re.ASCII)
_MENTION = re.compile(r"@(\w+) ?", re.ASCII)
_LINK = re.compile(r" ?https?://t\.co/\w+", re.ASCII)


def recognises(head: str) -> bool:
    return bool(_TWEETS.match(head))


def posts(export: Export) -> Posts:
    owner = export.beside("account.js", _owner)
    if not owner and export.needs_author:
        raise Unreadable(
            export.file.name,
            "does not say whose posts these are. Keep account.js beside it, or use --author.",
        )
    long_posts = export.beside("note-tweet.js", _long_posts) or {}
    stream = export.json()
    stream.skip_past("=")
    yield from each(listed(stream), partial(_post, owner or (NAME, None), long_posts))


def _owner(stream: JsonStream) -> tuple[str, str | None]:
    stream.skip_past("=")
    account = stream.value()[0]["account"]
    return account["username"], account["accountId"]


def _long_posts(stream: JsonStream) -> dict[datetime | None, str]:
    """By time, since their ids are not those of the posts that hold their beginnings."""
    stream.skip_past("=")
    notes = (record["noteTweet"] for record in stream.values())
    return {_second(note["createdAt"]): note["core"]["text"] for note in notes}


def _second(value: str) -> datetime | None:
    time = time_of(value)
    return time and time.replace(microsecond=0)


def _post(
    owner: tuple[str, str | None], long_posts: Mapping[datetime | None, str], record: dict[str, Any]
) -> Found:
    tweet = record.get("tweet", record)
    text, time = unescaped(tweet["full_text"]), _second(tweet["created_at"])
    if _RETWEET.match(text):
        return LeftOut.reposts
    key = tweet.get("id_str") or tweet["id"]
    versions = (tweet.get("edit_info") or {}).get("initial", {}).get("editTweetIds") or [key]
    if key in versions[:-1]:
        return LeftOut.reposts  # a later version stands for it
    text = _LINK.sub("", _ADDRESSEES.sub("", text))
    if time in long_posts:
        whole = _LINK.sub("", _ADDRESSEES.sub("", unescaped(long_posts[time])))
        text = whole if whole.startswith(text[:20]) else text
    text, quoted = _QUOTED.subn("", text)
    marked = (tweet.get("entities") or {}).get("user_mentions") or ()
    names = {user["screen_name"].lower() for user in marked if "screen_name" in user}
    text = _MENTION.sub(lambda found: "" if found[1].lower() in names else found[0], text)
    return Post(*owner, text, time, key, None, (LeftOut.quotations,) * quoted)
