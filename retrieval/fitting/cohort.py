"""Held-out text: queries for the calibration, and the cohort that normalises scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from kakite.index.language.text import Keys, Mask, Places
from kakite.index.style.matrix import Dense, TermMatrix
from kakite.index.style.quotation import Shingles, owned
from kakite.retrieval.fitting.sample import BLOCK, Sample

_BLOCKS, _SINGLES = 400, 600
_LONG, _EACH_LONG = (16, 128), 160  # pieces, and trials of each length
_ENOUGH = 0.4  # of a long trial's pieces


class HeldOut(NamedTuple):
    """Queries, each made of some `pieces` of one of the sample's `authors`.

    Most are `unseen`: held out of the fit. Where too little was held out for a long one, it takes
    fitted pieces too. It is then no part of the cohort, and is asked only with its author masked.
    """

    pieces: list[Places]
    authors: Places
    unseen: Mask

    @classmethod
    def draw(cls, sample: Sample) -> Self:
        own = sample.by_author()
        held = [each[sample.held[each]] for each in own]
        blocks = _in_turn(held, BLOCK, 1)[:_BLOCKS]
        singles = _in_turn(blocks, 1, 1)[:_SINGLES]
        rows = singles + [block for block in blocks if len(block) > 1]
        unseen = [True] * len(rows)
        for size in _LONG:
            least = max(_ENOUGH * size, 3 * BLOCK)
            apart = _in_turn(held, size, least)[:_EACH_LONG]
            rest = [a for a, b in zip(own, held, strict=True) if len(b) < least]
            mixed = [each[:size] for each in rest if len(each) >= least][: _EACH_LONG - len(apart)]
            rows += apart + mixed
            unseen += [True] * len(apart) + [False] * len(mixed)
        first = np.array([each[0] for each in rows], np.intp)
        return cls(rows, sample.authors[first], np.array(unseen, bool))


def _in_turn(runs: Sequence[Places], size: int, least: float) -> list[Places]:
    """The runs cut to size: the first part of each, then the second, and so on."""
    starts = range(0, max(map(len, runs), default=0), size)
    return [run[at : at + size] for at in starts for run in runs if len(run) - at >= least]


@dataclass(frozen=True)
class Cohort:
    """The stored cohort. A text is a candidate's own if theirs holds its `fingerprints`, which
    stays true whatever is renamed, merged, or removed and added again. `lift` (texts, terms)
    is added to every candidate's scores of them; a cohort that was stored without it has none.
    """

    texts: TermMatrix
    fingerprints: Keys
    lift: Dense = field(default_factory=lambda: np.empty((0, 0), np.float32))

    def without(self, shingles: Shingles) -> Self:
        """Less the rows of whoever has these shingles."""
        kept = ~owned(self.fingerprints, [shingles])[0]
        lift = self.lift[kept] if len(self.lift) else self.lift
        return type(self)(self.texts[kept], self.fingerprints[kept], lift)
