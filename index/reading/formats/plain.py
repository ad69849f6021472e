"""Plain text."""

from index.reading.decoding import decode
from index.reading.files import File
from index.reading.options import Reading


def text(data: bytes, file: File, reading: Reading) -> str:
    return decode(data, file.name, reading.encoding)
