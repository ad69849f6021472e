"""From the files that users have to documents and queries."""

from index.reading.cleaning import clean, clean_name
from index.reading.corpus import Corpus
from index.reading.options import Reading
from index.reading.problems import Skipped
from index.reading.queries import Query, decode_text, read_lines, read_queries, read_text

__all__ = [
    "Corpus",
    "Query",
    "Reading",
    "Skipped",
    "clean",
    "clean_name",
    "decode_text",
    "read_lines",
    "read_queries",
    "read_text",
]
