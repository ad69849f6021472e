"""Kakite (書き手): who wrote this?"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from index.document import Document as Document
    from index.errors import Error as Error
    from index.errors import StorageError as StorageError
    from index.reading import Reading as Reading
    from index.reading import read_queries as read_queries
    from index.reading import read_text as read_text
    from kakite.api.index import Index as Index
    from kakite.api.index import build as build
    from kakite.api.index import open as open
    from kakite.api.index import read as read
    from kakite.api.index import survey as survey
    from retrieval.search.answers import Answer as Answer
    from retrieval.search.answers import Match as Match

# Each name is imported when it is first used, so that a command loads only what it needs.
_HOMES = {
    "index.document": ["Document"],
    "index.errors": ["Error", "StorageError"],
    "index.reading": ["Reading", "read_queries", "read_text"],
    "kakite.api.index": ["Index", "build", "open", "read", "survey"],
    "retrieval.search.answers": ["Answer", "Match"],
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(module), name)
    raise AttributeError(f"module 'kakite' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(name for names in _HOMES.values() for name in names)
