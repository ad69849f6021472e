"""One state of an index, as a search sees it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kakite.index.errors import Error
from kakite.index.language.text import BREAK
from kakite.index.locks import Lock
from kakite.index.storage.catalogue import DOCUMENTS, Candidate, Catalogue, Stored, Totals
from kakite.index.storage.folder import Folder, Snapshot
from kakite.index.storage.joined import Joined
from kakite.index.storage.schema import COHORT, FITTED, PROFILES, RAWS, Settings, restore
from kakite.index.storage.vectors import Vectors
from kakite.index.style.profile import Profile
from kakite.index.style.raw import MOST_BYTES, Raw
from kakite.index.style.vocabulary import Floats
from kakite.retrieval.fitting.cohort import Cohort
from kakite.retrieval.fitting.fitted import Fitted

Numbers = NDArray[np.int64]

_KEPT_BYTES = 100_000_000  # of profiles, and as many of raw ones
_DERIVED_BYTES = 150_000  # what a raw one grows by in use


@dataclass
class _State:
    """What is worth keeping for as long as nothing is written."""

    name: str
    settings: Settings
    totals: Totals
    candidates: Numbers | None = None
    profiles: dict[int, Profile] = field(default_factory=dict)
    raws: dict[int, Raw] = field(default_factory=dict)
    raw_bytes: int = 0
    cache: dict[object, Any] = field(default_factory=dict)


class Reader:
    """Gives views of the newest state, and keeps what they share. Safe between threads."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._folder = Folder(path)
        self.path = self._folder.path
        self._closed = False
        self._lock = Lock()
        self._state: _State | None = None
        self._fitted: tuple[str, Fitted] | None = None
        self.vectors = Vectors()

    def __reduce__(self) -> tuple[type[Self], tuple[os.PathLike[str]]]:
        return type(self), (self.folder.path,)

    @property
    def folder(self) -> Folder:
        if self._closed:
            raise Error(f"the index at {self.path} has been closed. Open it again.")
        return self._folder

    def snapshot(self) -> AbstractContextManager[Snapshot]:
        """The newest state, with all shards as one."""
        return self.folder.snapshot(joined=True)

    @contextmanager
    def view(self) -> Iterator["View"]:
        with self.snapshot() as snapshot:
            state = self._state
            if state is None or state.name != snapshot.state:
                state = _State(snapshot.state, Settings.of(snapshot), Catalogue(snapshot).totals)
                self._state = state
            yield View(self, snapshot, state)

    def close(self) -> None:
        self._closed = True
        self._folder.close()
        self._state, self._fitted, self.vectors = None, None, Vectors()

    def fitted(self, snapshot: Snapshot) -> Fitted:
        with self._lock:
            kept = self._fitted
            if kept is None or kept[0] != snapshot.generation:
                if not snapshot.has(FITTED):
                    raise Error("the index holds no text. Add some with `kakite add`.")
                kept = self._fitted = snapshot.generation, Fitted.restore(snapshot.load(FITTED))
            return kept[1]


class _Catalogue(Catalogue):
    """Of a snapshot that does not change, so each candidate is read once."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self._read: dict[int, Candidate] = {}

    def candidate(self, number: int) -> Candidate:
        return self._read.get(number) or self._read.setdefault(number, super().candidate(number))


class View:
    """It lasts as long as its `with` block, and so do the profiles read from it."""

    def __init__(self, reader: Reader, snapshot: Snapshot, state: _State) -> None:
        self.catalogue = _Catalogue(snapshot)
        self.settings = state.settings
        self.totals = state.totals
        self.shards = len(snapshot.shards) if isinstance(snapshot, Joined) else 0
        self.cache = state.cache  # for what others derive from this state
        self._reader = reader
        self._snapshot = snapshot
        self._state = state
        self._fitted: Fitted | None = None

    @property
    def has_fit(self) -> bool:
        """An index that was upgraded with nobody in it has none until the next add."""
        return self._snapshot.has(FITTED)

    @property
    def fitted(self) -> Fitted:
        if self._fitted is None:
            self._fitted = self._reader.fitted(self._snapshot)
        return self._fitted

    @property
    def candidates(self) -> Numbers:
        """Everyone but the background authors, in the order of their names."""
        if self._state.candidates is None:
            named = sorted(self.catalogue.candidates(), key=lambda each: each.name)
            numbers = [each.number for each in named if not each.background]
            self._state.candidates = np.array(numbers, np.int64)
        return self._state.candidates

    def is_background(self, numbers: Iterable[int]) -> NDArray[np.bool_]:
        return np.array([self.catalogue.candidate(number).background for number in numbers], bool)

    def nearest(self, vector: Floats, k: int) -> Numbers:
        """The shortlist, best first. It may hold background authors."""
        return self._reader.vectors.nearest(self._snapshot, vector, k)

    def vectors(self, numbers: Iterable[int]) -> Floats:
        return Vectors.get(self._snapshot, numbers)

    def profile(self, number: int) -> Profile:
        """Those of an index that is small enough are kept from one query to the next."""
        if (profile := self._state.profiles.get(number)) is None:
            data = self._snapshot.get(PROFILES, number)
            if len(data) * (self.totals.candidates + self.totals.background) > _KEPT_BYTES:
                return Profile(data)
            profile = self._state.profiles[number] = Profile(bytes(data))
        return profile

    def foresee(self, numbers: list[int], texts: bool = False) -> None:
        """These candidates' profiles, or else raw profiles and texts, are about to be read."""
        for table in (RAWS, DOCUMENTS) if texts else (PROFILES,):
            self._snapshot.foresee(table, numbers)

    def cohort(self) -> Cohort:
        return restore(Cohort, self._snapshot.load(COHORT))

    def text(self, number: int) -> str:
        """An author's documents, joined."""
        return _joined(self.catalogue.stored(number))

    def raw(self, number: int) -> Raw:
        """It outlives the view."""
        state = self._state
        if (raw := state.raws.get(number)) is None:
            data = self._snapshot.get(RAWS, number)
            if state.raw_bytes > _KEPT_BYTES:
                state.raws, state.raw_bytes = {}, 0
            state.raws[number] = raw = Raw.from_bytes(data, self._short_text(number))
            state.raw_bytes += len(data) + _DERIVED_BYTES
        return raw

    def raw_later(self, number: int) -> Callable[[], Raw]:
        """It outlives the view too, and until it is called has only copied some bytes."""
        if number in self._state.raws or self.catalogue.candidate(number).characters > MOST_BYTES:
            raw = self.raw(number)
            return lambda: raw
        data = bytes(self._snapshot.get(RAWS, number))
        return partial(Raw.from_bytes, data, self._short_text(number))

    def _short_text(self, number: int) -> Callable[[], str]:
        """A raw profile holds its own excerpt unless the whole text is short enough to be one."""
        short = self.catalogue.candidate(number).characters <= MOST_BYTES
        return partial(_joined, self.catalogue.stored(number)) if short else str


def _joined(stored: Stored) -> str:
    return BREAK.join(document.text for document in stored.documents())
