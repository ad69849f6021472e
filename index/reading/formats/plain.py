"""Plain text and Markdown."""

import re

from kakite.index.reading.decoding import decode
from kakite.index.reading.files import File
from kakite.index.reading.options import Reading
from kakite.index.reading.work import Work

_FRONT_MATTER = re.compile(r"---\s*\n[\w-]+:.*\n(?:.*\n){0,50}?---[ \t]*\n")


def read(data: bytes, file: File, reading: Reading) -> Work:
    text = decode(data, file.name, reading.encoding)
    front = _FRONT_MATTER.match(text) if file.suffix in (".md", ".markdown") else None
    return Work(text[front.end() :] if front else text)
