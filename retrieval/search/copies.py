"""What of a query is no evidence of style, such as a copy of known text or a quotation."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kakite.index.language.text import BREAK
from kakite.index.storage.catalogue import document_key
from kakite.index.style.pieces import spread
from kakite.retrieval.search.question import QueryFeatures, Question
from kakite.retrieval.search.view import View

Kind = Literal["shared", "repeated", "overused"]

_SAMPLES, _SHINGLES = 16, 5000  # of the query, by which the document is found
_LISTED = 10  # passages of each kind
_OPENING = 60  # characters


@dataclass(frozen=True)
class Copy:
    """A `share` of the query stands in this author's text, most of it in one `document`.

    A background author is not named.
    """

    author: str | None
    document: str
    source: str | None
    share: float


@dataclass(frozen=True)
class Passage:
    """Characters `start` to `end` of the cleaned query, which begin with `text`, did not count.

    They are `shared` word for word with an `author` (None for one of the background), are
    `repeated` from earlier in the query, or are or hold what it has `overused`.
    """

    kind: Kind
    start: int
    end: int
    text: str
    author: str | None = None


def locate_copy(view: View, question: Question, number: int) -> Copy:
    """The document of this candidate that holds the most of the text."""
    documents = view.catalogue.documents(number)
    texts = [each.text for each in documents]
    hits = _held_as_typed(question, number, texts) or _held_in_any_form(question, texts)
    document = documents[hits.index(max(hits))]
    if document.background:  # a source's folder, or an id, often holds its author's name
        return Copy(None, document_key(replace(document, id=None)), None, question.share(number))
    return Copy(document.author, document_key(document), document.source, question.share(number))


def _held_as_typed(question: Question, number: int, texts: list[str]) -> list[int] | None:
    """How many samples of what is shared stand in each text, unless most were typed otherwise."""
    size = question.fitted.model.analyser.kind.shingle
    spans = (each.typed for each in question.quoted[number])
    starts = [at for start, end in spans for at in range(start, end - size, size)]
    samples = [question.text[at : at + size] for at in spread(starts, _SAMPLES)]
    hits = [sum(map(text.__contains__, samples)) for text in texts]
    return hits if 2 * sum(hits) > len(samples) else None


def _held_in_any_form(question: Question, texts: list[str]) -> list[int]:
    keys = np.concatenate([analysis.shingles for _, analysis in question.parts()])
    keys = keys[spread(range(len(keys)), _SHINGLES)]
    ends = np.cumsum([len(text) + len(BREAK) for text in texts])
    hits, offset = np.zeros(len(texts), np.intp), 0
    for part in question.fitted.model.parts(BREAK.join(texts)):
        found = part.letters.start[np.flatnonzero(np.isin(part.shingles, keys))]
        hits += np.bincount(ends.searchsorted(part.form.origin[found] + offset), None, len(hits))
        offset += len(part.text)
    return list(hits)


def set_aside(
    view: View, question: Question, reading: QueryFeatures, most: int = _LISTED
) -> list[Passage]:
    """The longest passages of each kind, in the order of the text."""
    kinds: dict[Kind, dict[tuple[int, int], int]] = {
        "shared": {each.typed: n for n in reading.sources for each in question.quoted[n]},
        "repeated": dict.fromkeys(question.repeats(), -1),
        "overused": dict.fromkeys(question.overuses(), -1),
    }
    passages = []
    for kind, listed in kinds.items():
        for start, end in sorted(listed, key=lambda span: span[0] - span[1])[:most]:
            text, number = question.text[start:end][:_OPENING], listed[start, end]
            source = view.catalogue.candidate(number) if number >= 0 else None
            name = source.name if source and not source.background else None
            passages.append(Passage(kind, start, end, text.replace(BREAK, "\n"), name))
    return sorted(passages, key=lambda each: each.start)
