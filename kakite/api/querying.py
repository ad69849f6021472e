"""Asking an index."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypedDict

from kakite.api.arguments import check_arguments
from kakite.api.sources import Documents, as_documents
from kakite.index.cluster import Cluster
from kakite.index.document import Document
from kakite.index.errors import Error
from kakite.index.reading import Corpus, Query, Reading, clean_name
from kakite.index.reading.exports import refuse_log
from kakite.index.reading.problems import left_out_in_words
from kakite.index.reading.queries import by_account, for_queries, joined
from kakite.index.workers import Workers
from kakite.retrieval.search import batch
from kakite.retrieval.search.answers import Answer, answer, respond, search
from kakite.retrieval.search.candidate_set import CandidateSet, candidate
from kakite.retrieval.search.options import Options
from kakite.retrieval.search.question import Question
from kakite.retrieval.search.view import Reader, View

Texts = Iterable[str | Query | Document]


class QueryOptions(TypedDict, total=False):
    method: str
    weights: Mapping[str, float] | None
    shortlist: int | None
    exhaustive: bool
    among: Sequence[str]
    false_match_rate: float
    prior_absent: float
    words: int | Sequence[str] | None
    culling: float
    paper_scores: bool


def query(reader: Reader, workers: Workers, text: object, options: Options, name: str) -> Answer:
    whole = _one_text(text, name)
    if isinstance(workers, Cluster):
        (found,) = query_each(reader, workers, [Query(name, whole)], options, False)
        if found.error is not None:
            raise Error(found.error)
        return found
    with reader.view() as view:
        return respond(view, Question.of_text(view, whole), options, name)


def query_each(
    reader: Reader, workers: Workers, texts: Texts, options: Options, whole_batch: bool
) -> Iterator[Answer]:
    if hasattr(texts, "columns"):
        raise Error('this takes texts, not a table. Pass one column, as in frame["text"].')
    if isinstance(texts, Mapping):
        texts = [Query(str(name), text) for name, text in texts.items()]
    if isinstance(texts, str):
        raise Error("this takes several texts. For one, use query().")
    if not isinstance(texts, Iterable) or isinstance(texts, bytes):
        raise Error(f"this takes a list of texts, not {texts!r:.60}.")
    with reader.view() as view:
        CandidateSet.of(view, options)  # a wrong name is the whole batch's fault
    queries = (_query(text, number) for number, text in enumerate(texts, start=1))
    ask = functools.partial(batch.ask, options)
    answers = batch.each(reader, ask, queries, workers, "answering")
    return iter(batch.hold_rate(answers, options.false_match_rate)) if whole_batch else answers


def like_each(
    reader: Reader, workers: Workers, authors: Iterable[str], options: Options, whole_batch: bool
) -> Iterator[Answer]:
    names = _names(authors)
    with reader.view() as view:
        for author in names:
            candidate(view, author)
    answers = batch.each(reader, functools.partial(_like, options), names, workers, "answering")
    return iter(batch.hold_rate(answers, options.false_match_rate)) if whole_batch else answers


def accounts(posts: Documents, reading: Reading) -> list[Query]:
    """One query for each account."""
    documents = as_documents(posts, for_queries(reading))
    if found := by_account(documents):
        return found
    if left_out := isinstance(documents, Corpus) and left_out_in_words(documents.left_out):
        raise Error(f"there are no posts to ask about. Left out: {left_out}.")
    raise Error("there are no posts to ask about.")


def _one_text(text: object, name: str) -> str:
    if isinstance(text, str):
        refuse_log(text, name)
        return text
    if isinstance(text, Document | Query):
        return _one_text(text.text, name)
    table = isinstance(text, Mapping) or hasattr(text, "columns")
    if table or isinstance(text, bytes) or not isinstance(text, Iterable):
        raise Error(
            f"a query must be a string or a list of posts, not {type(text).__name__}. "
            "To read a file, use kakite.read_text(path)."
        )
    return joined(text)


def _names(given: object) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if wrong := [name for name in names if not isinstance(name, str)]:
        raise Error(f"an author's name must be a string, not {wrong[0]!r:.60}.")
    return list(map(str, names))


def _query(text: str | Query | Document, number: int) -> Query:
    if isinstance(text, Document):
        return Query(text.id or text.source or str(number), text.text)
    return text if isinstance(text, Query) else Query(str(number), text)


def _like(options: Options, view: View, author: str) -> Answer:
    number = candidate(view, author)
    finding = search(view, Question.of_candidate(view, number), options, without=number)
    return answer(view, finding, clean_name(author), options.k, options.paper_scores)


def choose(k: int, options: QueryOptions, whole_batch: bool = False) -> Options:
    if unknown := options.keys() - QueryOptions.__optional_keys__:
        known = ", ".join(QueryOptions.__annotations__)
        raise Error(f"there is no option {min(unknown)!r}. Choose from: {known}.")
    check_arguments(options, QueryOptions.__annotations__)
    options["among"] = _names(options.get("among", ()))
    method = options.get("method", "default")
    if whole_batch and (method != "default" or options.get("weights") is not None):
        raise Error("only the default method gives verdicts, so only it can hold a batch's rate.")
    return Options(k=k, **options)
