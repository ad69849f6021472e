import shutil

import pytest

import kakite


@pytest.fixture(scope="session")
def known(sample_documents):
    voices = ("blogger", "correspondent", "critic", "diarist", "engineer")
    return [each for each in sample_documents if each.author in voices]


@pytest.fixture(scope="session")
def original(tmp_path_factory, known):
    with kakite.build(tmp_path_factory.mktemp("five") / "index", known, jobs=1) as index:
        return index.path


@pytest.fixture
def index(tmp_path, original):
    """An open index of five voices, free to change."""
    with kakite.open(shutil.copytree(original, tmp_path / "索引"), jobs=1) as index:
        yield index


@pytest.fixture(scope="session")
def newcomer(sample):
    return list(kakite.read(sample / "newcomer"))


@pytest.fixture(scope="session")
def answers(sample):
    """What an index says of one text, by three methods."""
    text = kakite.read_text(sample / "queries" / "storyteller.txt")
    return lambda index: [index.query(text, method=m) for m in ("default", "paper", "delta")]
