"""Sparse rows of feature counts. One row needs only NumPy, so a query does not import SciPy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kakite.index.language.text import Mask, Places
from kakite.index.style.pieces import PIECE
from kakite.index.style.vocabulary import FEATURES, Counts, Floats

Dense = Floats  # of two dimensions

_FULL = 0.18
_CACHED = 1 << 16  # numbers that stay in the cache, and are too few for BLAS to wake its threads


@dataclass(slots=True)  # not frozen, which is slower to make: a query makes dozens
class TermMatrix:
    """Text i has `values[a:b]` in the `columns[a:b]`, from `ends[i]` to `ends[i + 1]`, and is
    `sizes[i]` pieces long.
    """

    ends: Places
    columns: NDArray[np.int32]
    values: Floats
    sizes: Floats

    @classmethod
    def of(cls, rows: Sequence[Counts]) -> Self:
        return cls(
            np.cumsum([0, *(len(row.features) for row in rows)]),
            np.concatenate([row.features for row in rows] or [np.empty(0, int)], dtype=np.int32),
            np.concatenate([row.counts for row in rows] or [np.empty(0)], dtype=np.float32),
            np.array([max(row.characters, 1) / PIECE for row in rows], np.float32),
        )

    @classmethod
    def of_dense(cls, rows: Dense, sizes: Floats) -> Self:
        at, width = (rows != 0).ravel().nonzero()[0], rows.shape[1]
        ends = at.searchsorted(np.arange(len(rows) + 1) * width)
        columns = at.astype(np.int32) if len(rows) == 1 else (at % max(width, 1)).astype(np.int32)
        return cls(ends, columns, rows.take(at), sizes)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, rows: Places | Mask | slice) -> Self:
        first, count = self.ends[:-1][rows], np.diff(self.ends)[rows]
        ends = np.append(0, np.cumsum(count))
        at = np.arange(ends[-1]) + np.repeat(first - ends[:-1], count)
        return type(self)(ends, self.columns.take(at), self.values.take(at), self.sizes[rows])

    def blocks(self, rows: int) -> Iterator[Self]:
        return (self[start : start + rows] for start in range(0, len(self), rows))

    def each(self, by_text: NDArray[Any]) -> NDArray[Any]:
        """For each stored value, its text's entry."""
        return by_text if len(self.sizes) == 1 else np.repeat(by_text, np.diff(self.ends))

    def filled(self, values: Floats) -> Self:
        return type(self)(self.ends, self.columns, values, self.sizes)

    def only(self, kept: Mask, columns: NDArray[np.int32] | None = None) -> Self:
        """The `kept` values, with other `columns` if given."""
        at = kept.nonzero()[0]
        columns = self.columns if columns is None else columns
        ends = at.searchsorted(self.ends)
        return type(self)(ends, columns.take(at), self.values.take(at), self.sizes)

    def dots(self, factors: Floats) -> Floats:
        """For each text, the sum of its values times the `factors` that stand in their places."""
        if len(self.sizes) == 1:
            return np.asarray(self.values[None] @ factors)
        values = self.values * factors
        sums, some = np.zeros(len(self), values.dtype), self.ends[1:] > self.ends[:-1]
        sums[some] = np.add.reduceat(values, self.ends[:-1][some])
        return sums

    def dense(self, width: int) -> Dense:
        rows = np.zeros((len(self), width), np.float32)
        rows.put(self.cells(self.columns, width), self.values)
        return rows

    def cells(self, columns: NDArray[np.integer], width: int) -> NDArray[np.integer]:
        """Where each stored value would stand in dense rows, if it were in these `columns`."""
        return columns if len(self) == 1 else self.each(np.arange(len(self)) * width) + columns

    def sparse(self, width: int = FEATURES) -> Any:
        """As SciPy's `csr_array`."""
        from scipy.sparse import csr_array

        arrays = self.values, self.columns, self.ends.astype(np.int32)
        return csr_array(arrays, (len(self), width))

    def __matmul__(self, dense: NDArray[Any]) -> Dense:
        kind = np.promote_types(self.values.dtype, dense.dtype)
        if len(self) != 1:
            return np.asarray(self.for_products(len(dense)) @ dense.astype(kind, copy=False))
        total = np.zeros((1, dense.shape[1]), kind)
        step = _CACHED // max(dense.shape[1], 1) + 1
        for some in (slice(at, at + step) for at in range(0, len(self.values), step)):
            total += self.values[some] @ dense.take(self.columns[some], 0).astype(kind, copy=False)
        return total

    def for_products(self, width: int) -> Any:
        """Dense if it is full enough for BLAS to be the faster, and otherwise sparse."""
        full = len(self.values) > _FULL * len(self) * width
        return self.dense(width) if full else self.sparse(width)

    def pooled(self, labels: Places, count: int | None = None) -> Self:
        """Row i is the sum of the rows labelled i. A negative label leaves a row out."""
        count = int(labels.max(initial=-1)) + 1 if count is None else count
        order = np.argsort(labels, kind="stable")
        edges = np.searchsorted(labels[order], np.arange(count + 1)).tolist()
        rows = self.rows()
        return self.of([Counts.sum([rows[n] for n in order[a:b]]) for a, b in pairwise(edges)])

    def rows(self) -> list[Counts]:
        spans = zip(pairwise(self.ends.tolist()), self.sizes.tolist(), strict=True)
        return [
            Counts(self.columns[a:b], self.values[a:b], round(n * PIECE)) for (a, b), n in spans
        ]
