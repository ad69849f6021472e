"""Asking an index."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypedDict, Unpack

from index.cluster import Cluster
from index.errors import Error
from index.reading import Query, clean_name
from kakite.api.handle import Handle
from retrieval.search import batch
from retrieval.search.answers import Answer, answer, respond, search
from retrieval.search.options import Options
from retrieval.search.question import Question
from retrieval.search.ranking import Field, candidate


class QueryOptions(TypedDict, total=False):
    method: str
    weights: Mapping[str, float] | None
    shortlist: int | None
    exhaustive: bool
    among: Sequence[str]
    false_match_rate: float
    prior_absent: float


class Querying(Handle):
    def query(
        self, text: str, k: int = 10, *, name: str = "text", **options: Unpack[QueryOptions]
    ) -> Answer:
        """The k likeliest authors of a text."""
        chosen = Options(k=k, **options)
        if isinstance(self.workers, Cluster):
            found = self.query_many([Query(name, text)], k, **options)[0]
            if found.error is not None:
                raise Error(found.error)
            return found
        with self.reader.view() as view:
            return respond(view, Question.of_text(view, text), chosen, name)

    def query_many(
        self, texts: Iterable[str | Query], k: int = 10, **options: Unpack[QueryOptions]
    ) -> list[Answer]:
        """An answer for each text, in order, using all cores."""
        return list(self.query_each(texts, k, **options))

    def query_each(
        self, texts: Iterable[str | Query], k: int = 10, **options: Unpack[QueryOptions]
    ) -> Iterator[Answer]:
        """Like `query_many`, but it streams: memory does not grow with the number of texts."""
        if isinstance(texts, str):
            raise Error("this takes several texts. For one, use query().")
        chosen = Options(k=k, **options)
        with self.reader.view() as view:
            Field.of(view, chosen)  # a wrong name is the whole batch's fault
        queries = (
            text if isinstance(text, Query) else Query(str(number), text)
            for number, text in enumerate(texts, start=1)
        )
        ask = functools.partial(batch.ask, chosen)
        return batch.each(self.reader, ask, queries, self.workers, "answering")

    def like(self, author: str, k: int = 10, **options: Unpack[QueryOptions]) -> Answer:
        """Ask with a candidate's own text, and leave them out of the answer."""
        chosen = Options(k=k, **options)
        with self.reader.view() as view:
            number = candidate(view, author)
            finding = search(view, Question.of_candidate(view, number), chosen, without=number)
            return answer(view, finding, clean_name(author), k)
