"""FAISS: the rows with the greatest inner product, by a method that suits their number."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import faiss
import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

SCAN_LIMIT = 6_000  # up to here every row is scored
TRAINING_ROWS = 4_096
# The first pass keeps so many rows beyond 2k, and more where rows lie closer than it can tell.
SPARE_ROWS = 64, 1_400
_ERROR = 0.25  # that it seldom exceeds with unit vectors, times the root of their dimensions


@contextmanager
def _one_thread() -> Iterator[None]:
    """OpenMP's setting belongs to the calling thread, and scikit-learn may share it."""
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)


class Nearest:
    """Scores are those of the rows rounded to half precision.

    Beyond `SCAN_LIMIT` rows, a first pass over codes of four bits a dimension picks those to score.
    Everything runs on one thread: that is fastest for one query, and makes results repeatable.
    """

    def __init__(self, index: faiss.Index) -> None:
        self._index = index

    @classmethod
    @_one_thread()
    def build(cls, vectors: Matrix) -> Self:
        rows, dimensions = vectors.shape
        index: faiss.Index = faiss.IndexScalarQuantizer(
            dimensions, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        )
        if rows > SCAN_LIMIT:
            scan = faiss.IndexPQFastScan(dimensions, dimensions, 4, faiss.METRIC_INNER_PRODUCT)
            scan.pq.cp.niter = 10
            # Unrotated, the error in a few wide dimensions would drown all the others.
            codes = faiss.IndexPreTransform(
                faiss.RandomRotationMatrix(dimensions, dimensions), scan
            )
            codes.train(vectors[np.random.default_rng(0).choice(rows, TRAINING_ROWS)])
            index = faiss.IndexRefine(codes, index)
        index.add(vectors)
        return cls(index)

    @classmethod
    def from_array(cls, data: NDArray[np.uint8]) -> Self:
        return cls(faiss.deserialize_index(data))

    def to_array(self) -> NDArray[np.uint8]:
        return faiss.serialize_index(self._index)

    @_one_thread()
    def search(self, query: Matrix, k: int) -> tuple[Matrix, NDArray[np.int64]]:
        """The scores and row numbers of at most k rows for one query, best first."""
        k = min(k, self._index.ntotal)
        if k <= 0:
            return np.empty(0, np.float32), np.empty(0, np.int64)
        index = self._index
        if isinstance(index, faiss.IndexRefine):
            for spare in SPARE_ROWS:
                scores, rows = _search(index, query, 2 * k + spare)
                if len(rows) < k:  # it cannot scale a query of zeros
                    return _search(index.refine_index, query, k)
                # The last few are those that it overrated.
                if scores[k - 1] - scores[-len(rows) // 8] > _ERROR / math.sqrt(len(query)):
                    break
            return scores[:k], rows[:k]
        return _search(index, query, k)


def _search(index: faiss.Index, query: Matrix, k: int) -> tuple[Matrix, NDArray[np.int64]]:
    scores, rows = index.search(query[None], k)
    found = rows >= 0
    return scores[found], rows[found]
