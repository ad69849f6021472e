"""Sparse rows, against the same rows as a dense array."""

import numpy as np
import pytest

from kakite.index.style.matrix import TermMatrix

WIDTH = 9


@pytest.fixture(params=[(0, 0.5), (1, 0.5), (1, 0), (2, 1), (7, 0.15), (7, 0), (12, 0.5)], ids=str)
def rows(request):
    """None, one (which has its own paths), and several with empty ones among them."""
    count, density = request.param
    random = np.random.default_rng(count)
    present = random.random((count, WIDTH)) < density
    return (random.integers(1, 9, (count, WIDTH)) * present).astype(np.float32)


@pytest.fixture
def matrix(rows):
    return TermMatrix.of_dense(rows, np.arange(1, len(rows) + 1, dtype=np.float32))


def same(matrix, rows):
    return np.array_equal(matrix.dense(WIDTH), rows)


def test_every_form_holds_the_same_rows(matrix, rows):
    again = TermMatrix.of(matrix.rows())
    assert same(matrix, rows) and same(again, rows)
    assert again.sizes.tolist() == matrix.sizes.tolist()
    assert np.array_equal(matrix.sparse(WIDTH).toarray(), rows)


def test_choosing_rows(matrix, rows):
    order = np.arange(len(rows))
    for chosen in (slice(1, 5), order % 3 == 0, order[::-1].repeat(2), order[:0]):
        assert same(matrix[chosen], rows[chosen])
        assert matrix[chosen].sizes.tolist() == matrix.sizes[chosen].tolist()
    assert [r.tolist() for each in matrix.blocks(5) for r in each.dense(WIDTH)] == rows.tolist()


def test_choosing_values(matrix, rows):
    assert same(matrix.only(matrix.values > 4), rows * (rows > 4))
    mirrored = matrix.only(matrix.values > 4, WIDTH - 1 - matrix.columns)
    assert same(mirrored, (rows * (rows > 4))[:, ::-1])


def test_arithmetic(matrix, rows):
    other = np.random.default_rng(0).normal(size=(WIDTH, 3)).astype(np.float32)
    assert matrix @ other == pytest.approx(rows @ other, abs=1e-4)
    assert matrix.dots(matrix.values).tolist() == (rows**2).sum(axis=1).tolist()
    scaled = matrix.filled(matrix.values * matrix.each(matrix.sizes))
    assert same(scaled, rows * matrix.sizes[:, None])


def test_pooling(matrix, rows):
    labels = np.arange(len(rows))[::-1] % 4 - 1
    pooled = matrix.pooled(labels, 4)
    assert same(pooled, [rows[labels == label].sum(axis=0) for label in range(4)])
    sizes = [matrix.sizes[labels == label].sum() for label in range(4)]
    assert pooled.sizes == pytest.approx(sizes, abs=0.01)


def test_one_long_row_times_small_integers():
    random = np.random.default_rng(0)
    row = (random.random((1, 3000)) * (random.random(3000) < 0.5)).astype(np.float32)
    other = random.integers(-127, 128, (3000, 256), np.int8)
    product = TermMatrix.of_dense(row, np.ones(1)) @ other
    assert product == pytest.approx(row @ other.astype(float), abs=0.05)
