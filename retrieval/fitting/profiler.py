"""From a candidate's documents to what is stored about them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kakite.index.language.text import BREAK
from kakite.index.lazy import lazy
from kakite.index.storage.catalogue import Stored
from kakite.index.style.matrix import TermMatrix
from kakite.index.style.model import Description
from kakite.index.style.profile import Profile
from kakite.index.style.quotation import owned
from kakite.index.style.vocabulary import Floats
from kakite.retrieval.fitting.cohort import Cohort
from kakite.retrieval.fitting.fitted import Fitted
from kakite.retrieval.scorers.normalisation import Batch


class Derived(NamedTuple):
    number: int
    profile: bytes
    raw: bytes
    vector: Floats


@dataclass(frozen=True)
class Profiler:
    fitted: Fitted
    cohort: Cohort

    def __call__(self, batch: Sequence[Stored]) -> list[Derived]:
        texts = [BREAK.join(each.text for each in stored.documents()) for stored in batch]
        described = self.fitted.model.describe_all(texts)
        matrix = TermMatrix.of([each.counts for each in described])
        profiles = self.profiles(described, matrix)
        rows = zip(batch, described, profiles, self.fitted.embed(matrix), strict=True)
        return [
            Derived(stored.candidate.number, bytes(profile.data), each.raw.to_bytes(), vector)
            for stored, each, profile, vector in rows
        ]

    def profiles(self, described: Sequence[Description], matrix: TermMatrix) -> Iterator[Profile]:
        usable = ~owned(self.cohort.fingerprints, [each.shingles for each in described])
        return self.fitted.ensemble.profiles(
            described, matrix, self._batches, usable, self.cohort.lift
        )

    @lazy
    def _batches(self) -> list[Batch]:
        return list(map(Batch, self.fitted.ensemble.queries(self.cohort.texts)))
