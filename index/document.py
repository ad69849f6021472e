"""The unit of known text."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Document:
    """One text of a known author.

    `group` names the work, thread or dialogue that it belongs to; a document without one is its
    own group. A repeated `id` replaces the earlier document. `source` says where it was read.
    A `background` author shows what outsiders look like, and is never named in an answer.
    """

    author: str
    text: str
    group: str | None = None
    id: str | None = None
    source: str | None = None
    background: bool = False
