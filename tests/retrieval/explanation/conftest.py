import pytest

import kakite


@pytest.fixture(scope="module")
def index(synthetic_index):
    with kakite.open(synthetic_index, jobs=1) as opened:
        yield opened
