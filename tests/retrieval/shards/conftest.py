import shutil
from pathlib import Path

import pytest

import kakite


@pytest.fixture(scope="session")
def sharded_index(tmp_path_factory, synthetic):
    """The text of `synthetic_index`, in three shards. Do not change it."""
    path = tmp_path_factory.mktemp("sharded") / "sharded.kakite"
    kakite.build(path, synthetic.documents(), shards=3, jobs=1).close()
    return path


@pytest.fixture
def own_sharded(tmp_path, sharded_index):
    return Path(shutil.copytree(sharded_index, tmp_path / "own-sharded.kakite"))


@pytest.fixture(scope="session")
def alike():
    """Two answers are the same, but for the rounding of 32-bit floats."""

    def check(first, second):
        assert first.verdict == second.verdict
        assert first.none_probability == pytest.approx(second.none_probability, abs=1e-3)
        assert [m.author for m in first.matches] == [m.author for m in second.matches] != []
        scores = [match.score for match in second.matches]
        assert [match.score for match in first.matches] == pytest.approx(scores, abs=1e-3)

    return check
