"""Profiling candidates on all cores."""

from collections.abc import Iterable, Iterator, Sequence

from kakite.index.progress import progress
from kakite.index.storage.catalogue import Catalogue, Stored
from kakite.index.storage.folder import Transaction
from kakite.index.storage.schema import PROFILES, RAWS
from kakite.index.storage.vectors import put_vectors
from kakite.index.workers import Workers
from kakite.retrieval.fitting.profiler import Profiler

_BATCH_CHARACTERS, _BATCH_CANDIDATES = 480_000, 64


def write_profiles(
    transaction: Transaction, numbers: Sequence[int], profiler: Profiler, workers: Workers
) -> None:
    batches = _batches(map(Catalogue(transaction).stored, numbers))
    entries = (entry for batch in workers.map(profiler, batches) for entry in batch)
    for entry in progress(entries, "profiling", len(numbers)):
        transaction.put(PROFILES, entry.number, entry.profile)
        transaction.put(RAWS, entry.number, entry.raw)
        put_vectors(transaction, [entry.number], entry.vector[None])


def _batches(candidates: Iterable[Stored]) -> Iterator[list[Stored]]:
    batch: list[Stored] = []
    for stored in candidates:
        batch.append(stored)
        characters = sum(each.candidate.characters for each in batch)
        if characters >= _BATCH_CHARACTERS or len(batch) >= _BATCH_CANDIDATES:
            yield batch
            batch = []
    if batch:
        yield batch
