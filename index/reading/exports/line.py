"""LINE's トーク履歴. A phone puts tabs between time, name and text, and a PC puts spaces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from kakite.index.reading.exports.export import Export, Found, Post, Posts
from kakite.index.reading.problems import LeftOut, Unreadable
from kakite.index.reading.times import meanings

NAME = "LINE"

_HALF = r"(?:午[前後]|[上下]午|[AP]M )?"
_CLOCK = rf"({_HALF}\d\d?:\d\d(?:[ \u202f]?[AaPp][Mm])?)"
_PHONE, _PC = re.compile(rf"{_CLOCK}\t(.*)"), re.compile(rf"{_CLOCK} (.*)")
_DAY = re.compile(
    r"[RH]?\d{1,4}/\d\d?/\d\d? ?(?:[(（]\w{1,3}[)）]|[周週]\w|[MTWFS][a-z]{2,8})"
    r"|\d{4}\.\d\d\.\d\d (?:\w曜日|星期\w|[MTWFS][a-z]{2,5}day)"
    r"|(?P<weekday>[MTWFS][a-z]{2}), \d\d?/\d\d?/\d{4}"
)
_TITLE = re.compile(
    r"\[LINE\] .*\n(?:.*\d:\d\d|\n*\d{4}[/.].*\n.*\d:\d\d)|Chat history (?:with|in) .*\nSaved on"
)
_FIRST_DAY = re.compile(r"(?:.*\n){0,3}?\d{4}(?:\.\d\d\.\d\d .{5,9}|/\d\d?/\d\d?\(.{1,3}\)) *\n")
_SPEAKER = re.compile(r"(?m)^\d\d?:\d\d[ \t](?:([^ \t\n]+)[ \t]+[^ \t\n])?")
_NOTICE = re.compile(
    r".*(?:メッセージの送信を取り消し|が(?:グループに)?参加し|が(?:グループを)?退[会出]し"
    r"|が.+を(?:グループ(?:に|から))?(?:招待|追加|削除|退会)(?:し|させ)|がアナウンスし"
    r"|がグループ(?:名|の(?:プロフィール)?画像)を.*変更し|グループ(?:音声|ビデオ)?通話が(?:開始され|終了し))"
    r"ました。?|.*(?:unsent a message|(?:joined|left|added .+ to|invited .+ to) the (?:group|chat)"
    r"|Message unsent)\.?"
)
# A person may well write 「弟が参加しました」, so under a name only these are notices.
_NAMED_NOTICE = re.compile(
    r"☎\ufe0f? .*|☎\ufe0f?(?:通話|不在着信|グループ).*"
    r"|通話時間 ?\d+:\d\d.*|不在着信|通話をキャンセルしました。?"
    r"|通話に応答がありませんでした。?"
    r"|(?:[^\n]*が)?メッセージの送信を取り消しました。?|Message unsent\.|Missed call"
    r"|グループ(?:音声|ビデオ)?通話が(?:開始され|終了し)ました。?"
    r"|(?:ノート|アルバム)(?:に投稿|を作成|に写真を追加)しました。?"
)
_MEDIA = (
    "写真|画像|動画|スタンプ|ファイル|ボイスメッセージ|連絡先|位置情報|アルバム|ノート|投票|イベント|プレゼント"
    "|ギフト"
    "|Photos?|Videos?|Stickers?|File|Voice message|Audio|Contact|Location|Albums?|Notes?|Poll|null"
    "|照片|影片|视频|貼圖|贴图|檔案|文件"
)
_BRACKETED, _BARE = re.compile(rf"(?s)\[(?:{_MEDIA})\](?:[\s(（].*)?"), re.compile(_MEDIA)
_ISOLATES = dict.fromkeys((0x2068, 0x2069))  # an iPhone puts them around some names
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_LONGEST_POST = 20_000  # characters, so that a quote left open takes no more
_NAME_WORDS = 3
_LONGEST_WORD = 40  # characters
_KEPT_WORDS = 50  # of those that follow the beginning of a name


def recognises(head: str) -> bool:
    """A PC writes no title. A diary has days and times too, but no names that recur."""
    if _TITLE.match(head):
        return True
    times = _SPEAKER.findall(head) if _FIRST_DAY.match(head) else []
    names = list(filter(None, times))
    return len(names) > max(len(times) / 2, len(set(names)) * 1.25)


def posts(export: Export) -> Posts:
    lines = (line for _, line in export.lines())
    first = next((line for line in lines if _PHONE.match(line) or _PC.match(line)), "")
    names = None if _PHONE.match(first) else _Names.of(_messages(export, _PC))
    found = False
    for where, day, clock, rest in _messages(export, _PC if names else _PHONE, names):
        found = True
        time = day and next(iter(meanings(f"{day:%Y/%m/%d} {clock}")), None)
        yield where, _from_pc(rest, time, names) if names else _from_phone(rest, time)
    if not found and sum(1 for line in export.lines() if line[1].strip()) > 3:
        raise Unreadable(
            export.file.name,
            "is a LINE history in a language that is not read. Export it in Japanese or English.",
        )


def _messages(
    export: Export, start: re.Pattern[str], names: "_Names | None" = None
) -> Iterator[tuple[str, datetime | None, str, str]]:
    """Each one's place, day, clock, and what follows the clock. Later lines have no mark."""
    day = None
    begun: tuple[str, datetime | None, str] | None = None
    lines: list[str] = []
    unclosed = 0  # characters since a phone opened its quotes around a post of several lines
    for where, line in export.lines():
        message, date = start.match(line), _DAY.fullmatch(line.rstrip())
        if message and begun and start is _PC and _is_text(message, begun[2], names):
            message = None
        # Within quotes, a timetable's "10:00<tab>集合" is text; a name and a second tab are not.
        goes_on = not (message and "\t" in message[2]) and not (date and lines[-1:] == [""])
        if 0 < unclosed < _LONGEST_POST and goes_on:
            unclosed = 0 if line.count('"') % 2 else unclosed + len(line) + 1
            lines.append(line)
            continue
        if message or date:
            if begun:
                yield *begun, "\n".join(lines).rstrip("\n ")
            begun, lines, unclosed = None, [], 0
        if date:
            day = _day(date)
        elif message:
            begun, lines = (where, day, message[1]), [message[2]]
            unclosed = '\t"' in message[2] and message[2].count('"') % 2
        elif begun:
            lines.append(line)
    if begun and unclosed and any(lines[1:]):
        raise Unreadable(begun[0], "begins a post that is cut off. Export the history again.")
    if begun:
        yield *begun, "\n".join(lines).rstrip("\n ")


def _is_text(line: re.Match[str], last_clock: str, names: "_Names | None") -> bool:
    """Whether a PC's line that begins with a time, as "10:00 集合", belongs to the post above."""
    word, space, _ = line[2].partition(" ")
    if _NOTICE.fullmatch(line[2]):
        return False
    return not space or bool(names and line[1] < last_clock and names.posts(word) == 1)


def _day(date: re.Match[str]) -> datetime | None:
    """In English the day or the month may come first, and the weekday tells which."""
    days = meanings(date[0])
    if len(days) > 1:
        days = {day for day in days if _WEEKDAYS[day.weekday()] == date["weekday"]}
    return days.pop() if len(days) == 1 else None


def _from_phone(rest: str, time: datetime | None) -> Found:
    name, tab, text = rest.partition("\t")
    if not (name and tab) or "\n" in name:
        return LeftOut.notices
    if "\n" in text and text[0] == '"' == text[-1]:
        text = text[1:-1].replace('""', '"')
    return _post(name, text, time)


def _from_pc(rest: str, time: datetime | None, names: "_Names") -> Found:
    name, text = names.split(rest)
    if _NOTICE.fullmatch(rest) and not (text and names.posts(name) and _is_speech(text)):
        return LeftOut.notices
    return LeftOut.placeholders if _BARE.fullmatch(text) else _post(name, text, time)


def _is_speech(text: str) -> bool:
    """Whether words in the shape of a notice are somebody's own: LINE's name the group."""
    return not re.search("グループ|メッセージ|アナウンス|^が| the (?:group|chat)|unsent", text)


def _post(name: str, text: str, time: datetime | None) -> Found:
    if _NAMED_NOTICE.fullmatch(text):
        return LeftOut.notices
    if _BRACKETED.fullmatch(text):
        return LeftOut.placeholders
    if name in ("Unknown", "メンバーがいません"):
        return LeftOut.anonymous
    return Post(name.translate(_ISOLATES), None, text.replace("(emoji)", ""), time)


@dataclass
class _Names:
    """Where a name ends, though a space may lie within it: a trie of posts' first words."""

    count: int = 0
    ends: int = 0  # posts with no further word, so that this one was no part of a name
    after: dict[str, "_Names"] = field(default_factory=dict)

    @classmethod
    def of(cls, messages: Iterator[tuple[str, datetime | None, str, str]]) -> "_Names":
        root = cls()
        for *_, rest in messages:
            if _NOTICE.fullmatch(rest):
                continue
            node, words = root, rest.partition("\n")[0].split(" ", _NAME_WORDS)
            for word in words[:_NAME_WORDS]:
                if word not in node.after and node is not root and len(node.after) >= _KEPT_WORDS:
                    break
                node = node.after.setdefault(word[:_LONGEST_WORD], cls())
                node.count += 1
            else:
                node.ends += len(words) <= _NAME_WORDS
        return root

    def posts(self, name: str) -> int:
        """How many begin with this name's first word."""
        node = self.after.get(name.partition(" ")[0][:_LONGEST_WORD])
        return node.count if node else 0

    def split(self, rest: str) -> tuple[str, str]:
        """The name, and the text."""
        words = rest.split(" ", _NAME_WORDS)
        node, length = self.after.get(words[0][:_LONGEST_WORD]), 1
        while node and length < len(words) - 1 and node.goes_on(words[length]):
            node, length = node.after[words[length]], length + 1
        return " ".join(words[:length]), " ".join(words[length:])

    def goes_on(self, word: str) -> bool:
        """A word is part of a name if few others take its place, and text always follows it."""
        if not (then := self.after.get(word)) or then.ends or self.count < 2:
            return False
        few = len(self.after) <= max(self.count // 3, 1) and len(self.after) < _KEPT_WORDS
        if few and not any(other.ends for other in self.after.values()):
            return True
        return not word.isascii() and then.count >= max(3, self.count // 10)
