"""Kakite (書き手): who wrote this?"""

import importlib
from typing import TYPE_CHECKING

from index.errors import require

if TYPE_CHECKING:
    from index.document import Document as Document
    from index.errors import Error as Error
    from index.errors import StorageError as StorageError
    from index.reading import Query as Query
    from index.reading import Reading as Reading
    from index.reading import read_queries as read_queries
    from index.reading import read_text as read_text
    from kakite.api.checking import check as check
    from kakite.api.checking import export as export
    from kakite.api.comparing import compare as compare
    from kakite.api.comparing import feature_table as feature_table
    from kakite.api.index import Index as Index
    from kakite.api.index import build as build
    from kakite.api.index import open as open
    from kakite.api.index import survey as survey
    from kakite.api.listing import Author as Author
    from kakite.api.listing import Info as Info
    from kakite.api.sources import read as read
    from kakite.attributor import Attributor as Attributor
    from retrieval.building.intake import Summary as Summary
    from retrieval.classifiers.comparison import Comparison as Comparison
    from retrieval.classifiers.table import FeatureTable as FeatureTable
    from retrieval.classifiers.transformer import StyleVectorizer as StyleVectorizer
    from retrieval.evaluation.outcomes import Outcome as Outcome
    from retrieval.evaluation.summary import Evaluation as Evaluation
    from retrieval.search.answers import Answer as Answer
    from retrieval.search.answers import Match as Match
    from retrieval.search.links import Link as Link
    from retrieval.search.verification import Verification as Verification

# Each name is imported when it is first used, so that a command loads only what it needs.
_HOMES = {
    "index.document": ["Document"],
    "index.errors": ["Error", "StorageError"],
    "index.reading": ["Query", "Reading", "read_queries", "read_text"],
    "kakite.api.comparing": ["compare", "feature_table"],
    "kakite.api.checking": ["check", "export"],
    "kakite.api.index": ["Index", "build", "open", "survey"],
    "kakite.api.listing": ["Author", "Info"],
    "kakite.api.sources": ["read"],
    "kakite.attributor": ["Attributor"],
    "retrieval.building.intake": ["Summary"],
    "retrieval.classifiers.comparison": ["Comparison"],
    "retrieval.classifiers.table": ["FeatureTable"],
    "retrieval.classifiers.transformer": ["StyleVectorizer"],
    "retrieval.evaluation.outcomes": ["Outcome"],
    "retrieval.evaluation.summary": ["Evaluation"],
    "retrieval.search.answers": ["Answer", "Match"],
    "retrieval.search.links": ["Link"],
    "retrieval.search.verification": ["Verification"],
}
_NEED_SKLEARN = ("Attributor", "StyleVectorizer")

if not TYPE_CHECKING:
    # `from kakite import *` must neither hide the built-in `open` nor need an extra.
    __all__ = [n for names in _HOMES.values() for n in names if n not in ("open", *_NEED_SKLEARN)]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            if name in _NEED_SKLEARN:
                require("sklearn", "classifiers")
            return getattr(importlib.import_module(module), name)
    raise AttributeError(f"module 'kakite' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(name for names in _HOMES.values() for name in names)
