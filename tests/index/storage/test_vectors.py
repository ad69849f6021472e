import faiss
import numpy as np
import pytest

from kakite.index.errors import StorageError
from kakite.index.storage import nearest, vectors
from kakite.index.storage.nearest import Nearest
from kakite.index.storage.vectors import Vectors, put_vectors, repair, settle


def unit_rows(seed, rows, dimensions=16):
    """Unit vectors whose first dimensions are the widest, as learned ones are."""
    raw = np.random.default_rng(seed).standard_normal((rows, dimensions))
    raw /= np.arange(1, dimensions + 1)
    return (raw / np.linalg.norm(raw, axis=1, keepdims=True)).astype(np.float32)


def change(folder, put):
    put = dict(put)
    with folder.writing() as writer, writer.transaction() as transaction:
        put_vectors(transaction, put, list(put.values()))
        settle(transaction)


def search(folder, queries, k):
    with folder.snapshot() as now:
        vectors = Vectors()
        return [vectors.nearest(now, query, k).tolist() for query in queries]


def test_search_follows_every_change(folder):
    rng, known, files = np.random.default_rng(0), {}, set()
    queries = unit_rows(99, 4)
    with folder.snapshot() as now:
        kept = Vectors()
        assert kept.nearest(now, queries[0], 5).tolist() == []
    for step in range(20):
        put = dict(zip(rng.integers(0, 200, 20).tolist(), unit_rows(step, 20), strict=True))
        known |= put
        change(folder, put)
        numbers = np.array(sorted(known))
        rows = np.array([known[number] for number in numbers])
        scores = queries @ rows.astype(np.float16).astype(np.float32).T
        with folder.snapshot() as now:
            files.add(now.file_name("vectors"))
            for k in (5, 500):
                expected = numbers[np.argsort(-scores)[:, :k]]
                found = [kept.nearest(now, query, k) for query in queries]
                np.testing.assert_array_equal(found, expected)
            np.testing.assert_array_equal(kept.get(now, numbers[::-1]), rows[::-1])
    assert 2 < len(files) < 10
    assert len(list(folder.path.glob("*/vectors-*"))) == 1


def test_changing_all_the_nearest_still_fills_the_shortlist(folder):
    rows = unit_rows(0, 300)
    change(folder, enumerate(rows))
    (order,) = search(folder, rows[:1], 70)
    change(folder, dict.fromkeys(order[:60], -rows[0]))
    assert search(folder, rows[:1], 10) == [order[60:]]


@pytest.mark.parametrize("first_pass", [False, True])
@pytest.mark.parametrize("lost", [False, True])
def test_a_damaged_file_never_changes_an_answer(folder, monkeypatch, first_pass, lost):
    if first_pass:
        monkeypatch.setattr(nearest, "SCAN_LIMIT", 100)
        monkeypatch.setattr(vectors, "SCAN_LIMIT", 100)
    rows = unit_rows(0, 300)
    change(folder, enumerate(rows))
    change(folder, {400: rows[0], 1: -rows[1]})
    expected = search(folder, rows[:3], 20)
    (path,) = folder.path.glob("*/vectors-*")
    path.unlink() if lost else path.write_bytes(path.read_bytes()[:-500] + bytes(500))
    if first_pass:
        with pytest.raises(StorageError, match="check --repair"):
            search(folder, rows[:3], 20)
    else:
        assert search(folder, rows[:3], 20) == expected
    with folder.snapshot() as old:
        assert len(old.survey().problems) == 1
        with folder.writing() as writer, writer.transaction() as transaction:
            repair(transaction)
        assert Vectors().nearest(old, rows[0], 20).tolist() == expected[0]
    with folder.snapshot() as now:
        assert folder.survey(now).problems == []
    assert search(folder, rows[:3], 20) == expected


@pytest.mark.parametrize("dimensions", [33, 128])
def test_the_first_pass_keeps_recall_and_is_repeatable(dimensions):
    rows, queries = unit_rows(0, nearest.SCAN_LIMIT + 1, dimensions), unit_rows(1, 20, dimensions)
    stored = Nearest.build(rows).to_array()
    np.testing.assert_array_equal(stored, Nearest.build(rows).to_array())
    found = [Nearest.from_array(stored).search(query, 100)[1] for query in queries]
    exact = np.argsort(-queries @ rows.T)[:, :100]
    assert np.mean([np.isin(a, b) for a, b in zip(exact, found, strict=True)]) >= 0.98


def test_the_first_pass_looks_further_in_a_tight_cluster_and_takes_a_query_of_zeros():
    rows = unit_rows(0, nearest.SCAN_LIMIT + 1, 64)
    rows[:1000] = rows[0] + 0.02 * unit_rows(1, 1000, 64)
    index, queries = Nearest.build(rows), rows[0] + 0.5 * unit_rows(2, 10, 64)
    exact = np.argsort(-queries @ rows.astype("f2").T.astype("f4"))[:, :20]
    found = [index.search(query, 20)[1] for query in queries]
    assert np.mean([np.isin(a, b) for a, b in zip(exact, found, strict=True)]) >= 0.98
    assert len(index.search(np.zeros(64, "f4"), 20)[1]) == 20


def test_openmp_s_threads_are_left_as_they_were():
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(3)
    try:
        chosen = faiss.omp_get_max_threads()
        Nearest.build(unit_rows(0, 10)).search(unit_rows(1, 1)[0], 3)
        assert faiss.omp_get_max_threads() == chosen
    finally:
        faiss.omp_set_num_threads(before)
