"""Chat logs of other kinds, which must not pass for one person's prose."""

import itertools
import re
from collections import Counter

from kakite.index.reading.exports import fivechannel, line
from kakite.index.reading.files import BLOCK, File
from kakite.index.reading.problems import Unreadable

_SAMPLE = 100_000  # characters
_LONGEST_HEAD = 160  # characters of a line that are looked at
_FEWEST = 4  # posts
_SHARE = 0.1  # of the lines: a novel may quote a chat

_HALF = r"(?:[AaPp]\.?[Mm]\.?|午[前後]|[上下]午|오[전후])"
_CLOCK = rf"(?:{_HALF} ?)?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?{_HALF}|Z|[+-]\d\d:?\d\d)?"
_DATE = (
    r"(?:\d{1,4}[-/.年년] ?(?:\d\d?|[A-Z][a-z]{2})[-/.月월] ?\d{1,4}[日일.]?(?: ?\(\w{1,3}\))?"
    r"|[A-Z][a-z]{2,8} \d\d?,? \d{4}|\d\d?/\d\d?|Today|Yesterday|今日|昨日)"
)
_DATED = rf"{_DATE}(?:,? |T| at |\t)?{_CLOCK}"
_STAMP = rf"(?:{_DATED}|{_CLOCK})"
_NAME = r"(?P<name>[^\s:：。、<>\[\]\d](?:[^\t:：。、<>\[\]]{0,30})|\+?\d[\d -]{6,18})"
_HEADS = (  # compiled only for a text that has the signs
    rf"[\[(]?{_STAMP}[\])]?(?:\s*[-,]?\s+|(?<=[\])])){_NAME} ?(?:: |:$|：|\t)",  # WhatsApp
    rf"(?:[\[(]?{_STAMP}[\])]?\s*(?:\[[^<>]*\]:? )?)?<[ @+]?{_NAME}> \S",  # IRC, and games
    rf"[\[(]?{_STAMP}[\])]?\s*[\[【]{_NAME}[\]】]",
    rf"(?=.*\d:\d\d:\d\d){_DATED}\s+{_NAME}(?:<\S+>)?$",  # QQ and WeChat; a diary has no seconds
    rf"\[{_STAMP}\] {_NAME}$",  # Discord's plain text
    rf"\[?{_NAME}\]?,? ?[\[(]{_STAMP}[\])]",  # KakaoTalk, and a copy from Telegram
    rf"{_NAME}(?:(?: [—-]|,) {_STAMP}|  +{_STAMP}|\s{_DATED})\s*$",  # a copy from Discord or Slack
    rf"\d{{1,4}}\b.{{0,100}}?{_DATED}\s*ID:(?P<name>\S+)",  # a copy from 5ch
)
_SIGNS = re.compile(r"\d:\d\d|^<[^\s<>]+> ", re.MULTILINE)
_PAGES = re.compile(rb'class="(?:chatlog(?:__[\w-]+)?|message default clearfix[\w ]*|_a6-g)"')
_WHY = (
    "is a chat log of several people, not one person's text. Use an export that Kakite reads, "
    "as its own file, or make a table with a column of authors and one of texts."
)


def refuse_log(text: str, name: str, file: File | None = None) -> None:
    """Refuse a text in which many lines begin with a time and one of a few recurring names.

    The HTML exports of Discord, Telegram and Facebook show in the markup of their `file`.
    """
    if file and file.suffix in (".html", ".htm") and _PAGES.search(file.head(BLOCK)):
        raise Unreadable(name, _WHY)
    sample = text[:_SAMPLE]
    if (":" not in sample and "<" not in sample) or len(_SIGNS.findall(sample)) < _FEWEST:
        return
    if line.recognises(sample) or fivechannel.recognises(sample):  # pasted, or within a document
        raise Unreadable(name, _WHY)
    stripped = (each.strip("\u200e\ufeff \r")[:_LONGEST_HEAD] for each in sample.split("\n"))
    lines = list(filter(None, stripped))
    # A name may have its time on the next line.
    alone = re.compile(_STAMP).fullmatch
    lines += [f"{name}  {time}" for name, time in itertools.pairwise(lines) if alone(time)]
    for head in _HEADS:
        speakers = Counter(
            found["name"].strip() for each in lines if (found := re.match(head, each))
        )
        posts = speakers.total()
        several = len(speakers) > 1 and (len(speakers) <= 0.75 * posts or head is _HEADS[-1])
        if several and posts >= max(_FEWEST, _SHARE * len(lines)):
            raise Unreadable(name, _WHY)
