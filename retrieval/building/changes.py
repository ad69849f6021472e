"""Build, add, remove, rename and refit. Each happens whole or not at all."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TypeVar

from kakite.index.document import Document
from kakite.index.errors import Error, StorageError
from kakite.index.language import ANALYSERS, detect
from kakite.index.language.mecab import DICTIONARY
from kakite.index.language.text import BREAK
from kakite.index.storage import vectors
from kakite.index.storage.catalogue import Catalogue, Totals, copy_catalogue
from kakite.index.storage.editor import Editor
from kakite.index.storage.folder import Folder, Snapshot, Transaction, Writer
from kakite.index.storage.overlay import Overlay
from kakite.index.storage.pointer import read_pointer
from kakite.index.storage.schema import (
    COHORT,
    FITTED,
    PROFILES,
    RAWS,
    SETTINGS,
    Settings,
    flatten,
    restore,
)
from kakite.index.storage.staging import Staging
from kakite.index.style.pieces import PIECE, spread
from kakite.index.style.profile import Profile
from kakite.index.workers import Workers
from kakite.retrieval.building.intake import Intake, Summary
from kakite.retrieval.building.profiles import write_profiles
from kakite.retrieval.fitting.cohort import Cohort
from kakite.retrieval.fitting.fit import fit
from kakite.retrieval.fitting.fitted import Fitted
from kakite.retrieval.fitting.profiler import Profiler
from kakite.retrieval.fitting.sample import Sample
from kakite.retrieval.search.view import Reader

T = TypeVar("T")

DERIVED = (PROFILES, RAWS, vectors.VECTORS)  # tables with a record for each author
_WORTH_PROCESSES = 1_000_000  # characters
_LARGE_ADD = 20_000_000  # characters past which a change does not wait in memory
_FIRST_SIZE = "first size"
_GROWTH, _SLACK = 4 / 3, 2**21
_FEW_AUTHORS = 64
_FEWEST_ROWS = 100  # of a cohort that has lost some; with fewer, the index is refitted


class _Abandon(Exception):
    """Leaves a transaction without committing it."""


def build(
    folder: Folder, intake: Intake, settings: Settings, workers: Workers, force: bool
) -> Summary:
    with folder.writing(create=True, force=force) as writer, writer.generation() as new:
        summary = intake.add(intake, Editor(new))
        check_candidates(Catalogue(new).totals.candidates)
        fit_all(new, settings, workers)
    return summary


def dry_run(intake: Intake, snapshot: Snapshot | None = None) -> Summary:
    """What an add, or a build if there is no `snapshot`, would take in."""
    with Overlay(snapshot) as overlay:
        return foreseen(intake.add(intake, Editor(overlay)), Catalogue(overlay), snapshot)


def foreseen(summary: Summary, catalogue: Catalogue, snapshot: Snapshot | None) -> Summary:
    """With those who would be in another language. Without a fit, only the script tells."""
    numbers = {name: each.number for name in summary.by_author if (each := catalogue.find(name))}
    texts = (BREAK.join(d.text for d in catalogue.documents(n)) for n in numbers.values())
    if snapshot is not None and snapshot.has(FITTED):
        speak = list(map(Fitted.restore(snapshot.load(FITTED)).model.speaks, texts))
    else:
        found = [(detect(spread(text.split(BREAK), 20)), len(text) < PIECE // 4) for text in texts]
        votes = Counter(language for language, _ in found)
        usual = max(ANALYSERS, key=lambda each: votes[each])
        speak = [language == usual or too_short for language, too_short in found]
    others = [name for name, speaks in zip(numbers, speak, strict=True) if not speaks]
    return replace(summary, other_language=others)


class Changer:
    """Changes one index, and keeps the cohort ready between changes."""

    def __init__(self, reader: Reader, workers: Workers) -> None:
        self._reader = reader
        self._workers = workers
        self._profiler: Profiler | None = None

    def add(self, intake: Intake, refit: bool) -> Summary:
        rest = iter(intake)
        first, small = _first_characters(rest, _LARGE_ADD)
        documents = itertools.chain(first, rest)
        summary, refitted = self.edit(lambda e: intake.add(documents, e), small=small, grow=refit)
        return replace(summary, refitted=refitted)

    def edit(
        self, step: Callable[[Editor], T], *, small: bool, grow: bool = False, erase: bool = False
    ) -> tuple[T, bool]:
        """Make a change, and say whether it refitted. One that may `grow` does when it outgrows
        the fit; that, or one that is to `erase`, also when too little of the cohort is left.

        A `small` change that only adds is made in place, and writes only the profiles of those
        who gain. LMDB keeps what was deleted in its free pages, so any other change is made in
        a draft, and what then lives is copied to a new generation.
        """
        with self._reader.folder.writing() as writer:
            with suppress(_Abandon), self._draft(writer, small) as draft:
                editor = Editor(draft)
                result, staging = step(editor), editor.staging
                refitted = grow and staging.changed and _outgrown(draft)
                if not staging.changed:
                    raise _Abandon
                if refitted or erase or staging.bereft or not small:
                    refitted = self._renew(writer, draft, staging, refitted, grow or erase)
                    raise _Abandon
                self._profile(draft, staging.touched)
                if _first_size(draft) is None:
                    size = read_pointer(writer.path).seal.size
                    draft.save(_FIRST_SIZE, {draft.generation: size})
            with suppress(StorageError):  # the change is made, and the next one tries again
                self._compact(writer)
        return result, refitted

    def refit(self, seed: int | None = None) -> None:
        with self._reader.folder.writing() as writer, writer.generation() as new:
            with self._reader.folder.snapshot() as old:
                copy_catalogue(old, new)
                settings = Settings.of(old)
            fit_all(new, settings if seed is None else replace(settings, seed=seed), self._workers)

    @contextmanager
    def _draft(self, writer: Writer, small: bool) -> Iterator[Transaction]:
        with writer.transaction() if small else writer.generation() as draft:
            if not small:
                with self._reader.folder.snapshot() as old:
                    copy_catalogue(old, draft)
                    draft.save(SETTINGS, old.load(SETTINGS))
            yield draft

    def _renew(
        self, writer: Writer, draft: Snapshot, staging: Staging, outgrown: bool, may_refit: bool
    ) -> bool:
        """Publish the draft's catalogue, with nothing that was derived from text that it lost."""
        with (
            writer.generation(erase=bool(staging.bereft)) as new,
            self._reader.folder.snapshot() as old,
        ):
            copy_catalogue(draft, new)
            if not outgrown:
                cohort, depleted = _cohort_without(old, staging.bereft)
            if outgrown or (depleted and may_refit and Catalogue(new).totals.documents):
                fit_all(new, Settings.of(old), self._workers)
                return True
            for name in (SETTINGS, FITTED):
                new.save(name, old.load(name))
            new.save(COHORT, flatten(cohort))
            for table in DERIVED:
                for number, value in old.items(table):
                    if number not in staging.touched:
                        new.put(table, number, value)
            self._profile(new, staging.touched)
        return False

    def _compact(self, writer: Writer) -> None:
        """A record that grows leaves a hole that it no longer fits. Copying the index each time
        that its file has grown by a third bounds the waste, at a constant cost for each byte.
        """
        with self._reader.folder.snapshot() as now:
            first = _first_size(now)
        if first and read_pointer(writer.path).seal.size > _GROWTH * first + _SLACK:
            with writer.generation() as new, self._reader.folder.snapshot() as old:
                new.copy(old)

    def _profile(self, change: Transaction, touched: set[int]) -> None:
        catalogue = Catalogue(change)
        if living := sorted(filter(catalogue.__contains__, touched)):
            fitted = self._reader.fitted(change)
            if self._profiler is None or self._profiler.fitted is not fitted:
                self._profiler = load_fit(self._reader, change)
            characters = sum(catalogue.candidate(number).characters for number in living)
            write_profiles(change, living, self._profiler, enough(self._workers, characters))
        vectors.settle(change)


def check_candidates(count: int) -> None:
    if not count:
        raise Error("there are no candidates to fit. Add some text of known authors.")


def fit_catalogue(catalogue: Catalogue, seed: int, workers: Workers) -> Profiler:
    numbers = {each.name: each.number for each in catalogue.candidates()}
    if not numbers:
        raise Error(
            "the index holds no text, so there is nothing to fit. Add some, or delete the "
            "index's folder, which erases the last traces of what was removed."
        )
    sample = Sample.draw(numbers, lambda name: catalogue.documents(numbers[name]), seed)
    return Profiler(*fit(sample, enough(workers, sum(map(len, sample.texts)))))


def save_fit(new: Transaction, profiler: Profiler, settings: Settings, totals: Totals) -> None:
    settings = replace(settings, authors=_authors(totals), characters=totals.characters)
    new.save(SETTINGS, flatten(replace(settings, dictionary=DICTIONARY)))
    new.save(FITTED, profiler.fitted.flatten())
    new.save(COHORT, flatten(profiler.cohort))


def load_fit(reader: Reader, snapshot: Snapshot) -> Profiler:
    return Profiler(reader.fitted(snapshot), restore(Cohort, snapshot.load(COHORT)))


def copy_fit(old: Snapshot, new: Transaction) -> None:
    for name in (SETTINGS, FITTED, COHORT):
        new.save(name, old.load(name))


def profile_all(new: Transaction, profiler: Profiler, workers: Workers) -> None:
    everyone = sorted(Catalogue(new).candidates(), key=lambda each: each.name)
    write_profiles(new, [each.number for each in everyone], profiler, workers)
    vectors.settle(new)


def fit_all(new: Transaction, settings: Settings, workers: Workers) -> None:
    """Complete a generation that holds only its catalogue."""
    catalogue = Catalogue(new)
    profiler, totals = fit_catalogue(catalogue, settings.seed, workers), catalogue.totals
    save_fit(new, profiler, settings, totals)
    profile_all(new, profiler, enough(workers, totals.characters))


def _cohort_without(snapshot: Snapshot, numbers: set[int]) -> tuple[Cohort, bool]:
    """Less every row of these authors, and whether that leaves too few."""
    cohort = whole = restore(Cohort, snapshot.load(COHORT))
    for profile in filter(None, (snapshot.find(PROFILES, number) for number in numbers)):
        cohort = cohort.without(Profile(profile).shingles)
    left, before = len(cohort.texts), len(whole.texts)
    return cohort, left < before and left < max(_FEWEST_ROWS, before // 2)


def _first_size(snapshot: Snapshot) -> int | None:
    """The bytes of its generation's file before the first change in place."""
    sizes = snapshot.load(_FIRST_SIZE) if snapshot.has(_FIRST_SIZE) else {}
    return sizes.get(snapshot.generation)


def _outgrown(change: Transaction) -> bool:
    """The text has doubled since the fit, or a handful of authors has grown by a third."""
    then, now = Settings.of(change), Catalogue(change).totals
    few = then.authors < _FEW_AUTHORS and 3 * _authors(now) >= 4 * then.authors
    return few or now.characters >= 2 * then.characters


def _authors(totals: Totals) -> int:
    return totals.candidates + totals.background


def enough(workers: Workers, characters: int) -> Workers:
    return workers if characters >= _WORTH_PROCESSES else Workers(1)


def _first_characters(documents: Iterator[Document], most: int) -> tuple[list[Document], bool]:
    """The first documents, and whether they are all."""
    first = []
    for document in documents:
        first.append(document)
        most -= len(document.text) + 100
        if most < 0:
            return first, False
    return first, True
