import numpy as np
import pytest

from kakite.retrieval.calibration.trials import Trials
from kakite.retrieval.scorers.scorer import SIZES


@pytest.fixture(scope="session")
def simulate():
    """Trials in which z-scores are normal, and the author's are higher by each scorer's `lift`."""

    def trials(lift=(2.0, 2.0, 2.0), authors=30, count=480, seed=0):
        random = np.random.default_rng(seed)
        own, unseen = np.arange(count) % authors, np.ones(count, bool)
        scores = random.normal(size=(count, authors, len(lift)))
        scores[np.arange(count), own] += lift
        sizes = random.choice(SIZES, count)
        everyone = np.ones(authors, bool)
        terms = np.pad(scores, [(0, 0), (0, 0), (0, 1)])  # nobody has marks
        held = np.full(authors, 0.3)
        return Trials(terms, scores.mean(axis=2), own, unseen, everyone, sizes, everyone, held)

    return trials
