"""What the trials show of strangers, and of the shortlist."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kakite.index.language.text import Mask, Places
from kakite.index.style.vocabulary import Floats
from kakite.retrieval.calibration.odds import FIELD, Reals, lead, nearest
from kakite.retrieval.scorers.scorer import SIZES

FEWEST_AUTHORS = 8
_EVERYONE = 128  # authors who are all scored
_RECALL, _LONG_RECALL, _FEWEST_RIGHT, _LONGEST_SHORTLIST = 0.975, 0.985, 50, 768
_GROWTH = 0.4  # the power of the number of authors by which a true one falls down the list
_TWINS = 1.9  # times the usual lead of an author's nearest neighbour
_LOOK_ALIKES = 0.01  # such pairs for each author, in corpora where all are different people


class Trials(NamedTuple):
    """Held-out queries' z-`scores` (trials, authors, terms), and the `nearness` (trials,
    authors) that orders the shortlist.

    Each has one of the `authors`, and is `unseen` if the fit saw none of it. An author is
    `separable` if whole works of theirs were held out, and `named` unless of the background.
    `held` is the share of each author's text that was held out.
    """

    scores: Floats
    nearness: Floats
    authors: Places
    unseen: Mask
    separable: Mask
    sizes: Floats
    named: Mask
    held: Floats

    @property
    def present(self) -> Mask:
        """The trials that may be asked with their author present."""
        return self.unseen & self.separable[self.authors]

    def own(self, by_author: Floats) -> Floats:
        return np.asarray(by_author[np.arange(len(self.authors)), self.authors])

    def masked(self, evidence: Reals) -> Reals:
        """With each trial's own author out of reach."""
        return np.where(np.arange(evidence.shape[1]) == self.authors[:, None], -np.inf, evidence)


def shortlists(trials: Trials, right: Mask, authors: int) -> Places:
    """For each of SIZES, a length that holds nearly all whom scoring everyone got `right`.

    In a larger crowd they fall further down, but only the clearer cases are still right. Longer
    texts get a shorter list where that loses next to nothing.
    """
    right = right & trials.present
    if authors <= _EVERYONE or right.sum() < _FEWEST_RIGHT:
        return np.full(len(SIZES), 2 * _EVERYONE)
    places = (trials.nearness >= trials.own(trials.nearness)[:, None]).sum(axis=1)
    found, size = [np.quantile(places[right], _RECALL)], nearest(trials.sizes)
    for longer in (places[right & (size >= at)] for at in range(1, len(SIZES))):
        found.append(np.quantile(longer, _LONG_RECALL) if len(longer) >= _FEWEST_RIGHT else np.inf)
    needed = 1 + (np.minimum.accumulate(found) - 1) * (authors / len(trials.named)) ** _GROWTH
    return np.asarray(np.clip(needed, FIELD, _LONGEST_SHORTLIST), np.intp)


def strangers(rivals: Reals, trials: Trials, depths: Places) -> Iterator[tuple[int, Reals]]:
    """The best scores on each trial's shortlist: in the whole sample, then in smaller crowds.

    Its own author must be masked among the `rivals`.
    """
    masked = np.isinf(rivals) | _twins(rivals, trials)[trials.authors]
    luck = np.random.default_rng(0).random(rivals.shape, np.float32) + masked
    drawn = np.argsort(luck, axis=1)[:, : (~masked).sum(axis=1).min()]
    scores, near = (np.take_along_axis(each, drawn, axis=1) for each in (rivals, trials.nearness))
    crowd, depth = rivals.shape[1], depths[nearest(trials.sizes), None]
    while crowd >= FEWEST_AUTHORS:
        listed = np.argsort(-near[:, : crowd - 1], axis=1)[:, : depths.max()]
        found = np.take_along_axis(scores, listed, axis=1)
        found[np.arange(found.shape[1]) >= depth] = -np.inf
        yield crowd, -np.sort(-found, axis=1)[:, :FIELD]
        crowd = crowd // 2 if crowd < 4 * FIELD else crowd // 3


def _twins(rivals: Reals, trials: Trials) -> Mask:
    """(authors, authors): pairs so alike that they may be one person, and so are no strangers.

    Some different people are that alike too. As many as usually are, the least alike, stay in.
    """
    count = rivals.shape[1]
    twins = np.zeros((count, count), bool)
    if count < 3 * FEWEST_AUTHORS:
        return twins
    asked, row = np.unique(trials.authors, return_inverse=True)
    weights = np.minimum(trials.sizes, 16) + 0.1
    means = np.zeros((len(asked), count))
    np.add.at(means, row, rivals * weights[:, None])
    means /= np.bincount(row, weights)[:, None]
    order = np.argsort(-means, axis=1)[:, :-1]
    leads = np.zeros_like(means)
    ranked = np.take_along_axis(means, order, axis=1)
    np.put_along_axis(leads, order, lead(ranked, ranked), axis=1)
    mutual = (leads[:, asked] + leads[:, asked].T) / 2
    first, second = np.nonzero(np.triu(mutual > _TWINS * np.median(leads.max(axis=1))))
    excess = np.argsort(mutual[first, second])[int(_LOOK_ALIKES * len(asked)) :]
    twins[asked[first[excess]], asked[second[excess]]] = True
    return twins | twins.T
