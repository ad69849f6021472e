"""Telegram Desktop's result.json, of one chat or of a whole account."""

import re
from functools import partial
from typing import Any

from kakite.index.reading.exports.export import (
    BOT_NAME,
    Export,
    Found,
    Post,
    Posts,
    each,
    listed,
    time_of,
)
from kakite.index.reading.json_stream import JsonStream
from kakite.index.reading.problems import LeftOut

NAME = "Telegram"
ROOT = 0
BESIDE = re.compile(
    r"(?:chats/chat_\d+|files|photos|stickers|video_files|voice_messages|round_video_messages"
    r"|contacts|profile_pictures|lists)/.*"
)

_CHAT = re.compile(r'"messages"\s*:\s*\[.*?"(?:from_id|actor_id)"\s*:', re.DOTALL)
_ACCOUNT = re.compile(r'\{\s*"about"\s*:\s*"[^"]{0,300}Telegram')
_NOT_WORDS = {"blockquote", "mention", "mention_name", "bot_command"}


def recognises(head: str) -> bool:
    if not head.startswith("{") or re.search(r"\}\n\{", head):  # the latter is JSON Lines
        return False
    return bool(_ACCOUNT.match(head) or _CHAT.match(head, max(head.find('"messages"'), 0)))


def posts(export: Export) -> Posts:
    stream = export.json()
    yield from _chats(stream)
    stream.end()


def _chats(stream: JsonStream, top: bool = True) -> Posts:
    chat: dict[str, Any] = {}
    for key in stream.members():
        if key == "messages":
            yield from each(listed(stream), partial(_post, chat))
        elif top and key in ("chats", "left_chats"):
            for inner in stream.members():
                if inner == "list":
                    for _ in stream.elements():
                        yield from _chats(stream, top=False)
                else:
                    stream.value()
        else:
            chat[key] = stream.value()


def _post(chat: dict[str, Any], message: dict[str, Any]) -> Found:
    if message.get("type") == "service":
        return LeftOut.notices
    if "forwarded_from" in message:  # null for a deleted account
        return LeftOut.forwards
    name, account = message.get("from") or "", (message.get("from_id") or "").removeprefix("user")
    in_bot_chat = chat.get("type") == "bot_chat" and account == chat.get("id")
    if in_bot_chat or message.keys() & {"via_bot", "inline_bot_buttons"} or BOT_NAME.search(name):
        return LeftOut.bots
    if account == f"channel{chat.get('id')}" and "group" in chat.get("type", ""):
        return LeftOut.anonymous  # any of its admins
    given = message.get("text") or ""
    text, quoted, gap = "", False, False
    for part in [given] if isinstance(given, str) else given:
        kind, words = ("plain", part) if isinstance(part, str) else (part["type"], part["text"])
        if kind not in _NOT_WORDS:
            text += words.removeprefix(" ") if gap else words
        gap = kind in _NOT_WORDS
        quoted |= kind == "blockquote"
    key = f"{chat.get('id') or chat.get('name')}/{message['id']}"  # numbers restart in each chat
    return Post(
        name,
        account or None,
        text,
        time_of(message.get("date") or message["date_unixtime"]),
        key,
        None,
        (LeftOut.quotations,) * quoted,
    )
