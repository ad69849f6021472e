"""What scores mean in one index."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from kakite.index.language.text import Places
from kakite.index.style.vocabulary import Floats
from kakite.retrieval.calibration import odds
from kakite.retrieval.calibration.fusion import Fusion
from kakite.retrieval.calibration.odds import FIELD, Reals, blend, nearest
from kakite.retrieval.calibration.trials import FEWEST_AUTHORS, Trials, shortlists, strangers
from kakite.retrieval.scorers.scorer import SIZES

SUREST = 1000  # a few hundred trials cannot vouch for longer odds
_FEWEST_TRIALS, _FEWEST_OF_A_SIZE = 24, 3
_IMPOSTORS = 4  # for whom each trial is claimed
_TAIL = 20  # the chance of a lead beyond this many of the largest is extrapolated
_MARGIN = 1.2  # a masked author has shaped the model, so a stranger leads by this / authors more
_TRIAL_WEIGHT = 0.3  # one text is asked at several lengths
_AUTHOR_WEIGHT = 3  # the most that one author's trials count for: they are of a work or two
# In a trial the author's profile lacks what was held out. Scores rise with this power of its size.
_WHOLE_PROFILE = 0.27
# The sharpness that is lost where candidates are known from one work, and where there are two:
# each one's scores are then normalised on a single other author.
_ONE_WORK, _ONE_RIVAL = 0.29, 0.19
# Strangers' leads are usually Gumbel's: its mode among ten authors, its rise with their
# logarithm, its scale, and the trials that this counts for.
_MODE, _RISE, _SCALE, _USUAL_LEADS = 1.78, 0.25, 0.63, 60
_SHORTER = 0.07  # the power of its size by which a stranger's text leads less, below one piece
_STRETCH_QUANTILE, _USUAL_TRIALS = 0.9, 40


class Odds(NamedTuple):
    """At even prior odds, against the author's being absent: the logarithms of the odds of `each`
    who was scored, and of the `rest` together. `chance` is how often a stranger's text gives
    somebody the winner's lead; None where the index is too small to know.
    """

    each: Reals
    rest: float
    chance: float | None


@dataclass(frozen=True)
class Calibration:
    """Row i of `leads` holds strangers' leads, rising, in an index of `crowds[i]` authors. They
    were divided by `stretch`, the little that is left of the effect of a text's length.

    `closed` (SIZES, 2) counts the trials that were right among the index's `candidates`, and all.
    A row of `ratios` is a trial's size, and the log likelihood ratios of its author and impostors.
    """

    fusion: Fusion
    shortlists: Places
    sharpness: Reals
    candidates: int
    closed: Places
    presence: Reals
    crowds: Places
    leads: Reals
    stretch: Reals
    ratios: Reals

    @classmethod
    def fit(cls, trials: Trials, fusion: Fusion, authors: int) -> Self:
        """For an index of `authors`, of whom the trials saw a sample."""
        evidence = evidence_of(trials, fusion)
        rivals, own, use = trials.masked(evidence), trials.own(evidence), trials.present
        depths = shortlists(trials, own > rivals.max(axis=1), authors)
        own = own / (1 - trials.held[trials.authors] * use) ** _WHOLE_PROFILE
        right = own > np.where(trials.named, rivals, -np.inf).max(axis=1)
        counted, at = use & trials.named[trials.authors], nearest(trials.sizes)
        closed = [
            np.bincount(at[each], minlength=len(SIZES)) for each in (counted & right, counted)
        ]
        found = cls(
            fusion,
            depths,
            _sharpness(trials, own, rivals),
            int(trials.named.sum()) if authors == len(trials.named) else 0,
            np.array(closed).T,
            odds.PRESENCE,
            np.empty(0, np.intp),
            np.empty((0, 0)),
            np.ones(len(SIZES)),
            np.empty((0, 2 + _IMPOSTORS)),
        )
        if rivals.shape[1] < FEWEST_AUTHORS or len(own) < _FEWEST_TRIALS:
            return found
        best = dict(sorted(strangers(rivals, trials, depths)))
        leads = np.array([odds.lead(top[:, :1], top)[:, 0] for top in best.values()])
        stretch = _stretch(leads[-1], trials.sizes)
        leads *= (1 + _MARGIN / rivals.shape[1]) / (blend(trials.sizes) @ stretch)
        leads = np.sort(np.hstack([leads, list(map(_usual_leads, best))]))
        rows, present = presence_rows(best, own, trials)
        presence = odds.fit_presence(rows, present, _TRIAL_WEIGHT / min(len(best), 3))
        crowds = np.array(list(best))
        found = replace(found, presence=presence, crowds=crowds, leads=leads, stretch=stretch)
        return replace(found, ratios=found._validation(trials, evidence))

    def depth(self, size: float) -> int:
        """The length of the shortlist for a text of so many pieces."""
        return int(self.shortlists[nearest(size)])

    def knows_strangers(self, authors: int) -> bool:
        return authors >= FEWEST_AUTHORS and len(self.crowds) > 0

    def chance(self, lead: float, size: float, authors: int) -> float:
        """How often a stranger's text gives one of so many authors this lead."""
        lead /= float(blend(size) @ self.stretch) * min(max(size, 0.5), 1) ** _SHORTER
        above = int(self.crowds.searchsorted(authors))
        near = slice(max(above - 1, 0), above + 1)
        logs = [_log_chance(leads, lead) for leads in self.leads[near]]
        found = np.interp(np.log(authors), np.log(self.crowds[near]), logs)
        return max(float(np.exp(found)), 1e-12)

    def odds(self, scores: Reals, field: Reals, size: float, authors: int) -> Odds:
        """For these `scores`, where the falling `field` is that of the usual shortlist."""
        field, sharpness = field[:FIELD], float(blend(size) @ self.sharpness)
        logits, rest = sharpness * scores, odds.log_rest(field, sharpness, authors)
        behind = scores < field[-1]
        scored = np.logaddexp.reduce(logits[behind])
        total = np.logaddexp(np.logaddexp.reduce(logits[~behind]), max(rest, scored))
        rest += np.log1p(-np.exp(scored - rest)) if rest > scored else -np.inf
        crowd = max(authors, FEWEST_AUTHORS)
        present = float(odds.features(field[None], np.array([size]), crowd)[0] @ self.presence)
        chance = None
        if self.knows_strangers(authors):
            chance = self.chance(odds.lead(field[:1], field)[0], size, authors)
        # A lead that one stranger in n reaches is at most n times as likely from an author.
        shift = min(present, np.log(SUREST), -np.log(chance or 1e-12)) - total
        return Odds(logits + shift, rest + shift, chance)

    def accuracy(self, size: float, candidates: int) -> tuple[int, int] | None:
        """The right trials and all of them, at about this length, among these same candidates."""
        right, asked = self.closed[nearest(size)].tolist()
        return (
            (right, asked) if candidates == self.candidates and asked >= _FEWEST_OF_A_SIZE else None
        )

    def _validation(self, trials: Trials, evidence: Reals) -> Reals:
        """Each trial is claimed for its author and then, with them masked, for a few others."""
        random, count, rows = np.random.default_rng(0), evidence.shape[1], []
        for trial in np.flatnonzero(trials.present):
            author, size = trials.authors[trial], float(trials.sizes[trial])
            others = np.delete(evidence[trial], author)
            impostors = random.choice(count - 1, _IMPOSTORS, replace=False)
            row = [size]
            for scores, claims in ((evidence[trial], [author]), (others, impostors)):
                found = self.odds(scores, -np.sort(-scores), size, len(scores))
                for named in np.equal.outer(claims, np.arange(len(scores))):
                    row.append(against_outsiders(found, named, 1, len(scores))[0][0])
            rows.append(row)
        return np.array(rows).reshape(-1, 2 + _IMPOSTORS)


def against_outsiders(
    found: Odds, named: np.ndarray, count: int, authors: int
) -> tuple[Reals, float]:
    """Log odds for the `named` of those who were scored, and for the rest of the `count` who may
    be named. An outsider is one of the other authors in the index, or not in it at all.
    """
    if count == authors:
        return found.each[named], found.rest
    share = count / authors
    others = np.logaddexp.reduce(found.each[~named], initial=found.rest + np.log(1 - share))
    outsider = np.logaddexp(np.log(1 + share), others) - np.log(2)
    rest = found.rest - outsider if named.sum() < count else -np.inf
    return found.each[named] - np.log(share) - outsider, float(rest)


def evidence_of(trials: Trials, fusion: Fusion) -> Reals:
    """(trials, authors)."""
    rows = zip(trials.scores, trials.sizes.tolist(), strict=True)
    found = [fusion.views(scores, size).min(axis=1) for scores, size in rows]
    return np.array(found).reshape(trials.nearness.shape)


def presence_rows(best: dict[int, Reals], own: Reals, trials: Trials) -> tuple[Reals, Reals]:
    """In the largest crowds, every trial once with its author absent and once with them present."""
    use, rows = trials.present, []
    for crowd, scores in list(best.items())[-3:]:
        present = -np.sort(-np.column_stack([scores[use], own[use]]), axis=1)[:, :FIELD]
        rows += [odds.features(each, trials.sizes[use], crowd) for each in (scores[use], present)]
    return np.concatenate(rows), np.repeat(np.arange(len(rows)) % 2.0, use.sum())


def _sharpness(trials: Trials, own: Reals, rivals: Reals) -> Reals:
    """That of the trials, less for what they cannot show."""
    use, others = trials.present, rivals.shape[1] - 1
    field = np.column_stack([own[use], -np.sort(-rivals[use])[:, : min(8 * FIELD, others)]])
    most = _AUTHOR_WEIGHT * len(set(trials.authors[use])) / max(len(field), 1)
    found = odds.fit_sharpness(
        field, field.argmax(axis=1) == 0, trials.sizes[use], min(_TRIAL_WEIGHT, most)
    )
    single = float(np.mean(~trials.separable[trials.named])) if trials.named.any() else 0
    return found * (1 - _ONE_WORK * single) * (1 - _ONE_RIVAL / max(others, 1) ** 2)


def _usual_leads(authors: int) -> Reals:
    quantiles = (np.arange(_USUAL_LEADS) + 0.5) / _USUAL_LEADS
    return np.asarray(_MODE + _RISE * np.log(authors / 10) - _SCALE * np.log(-np.log(quantiles)))


def _stretch(leads: Reals, sizes: Floats) -> Reals:
    """For each of SIZES, how the larger leads of such trials compare with those of all."""
    at, overall = nearest(sizes), np.quantile(leads, _STRETCH_QUANTILE)
    stretch = np.ones(len(SIZES))
    for size in range(len(SIZES)) if overall > 0 else ():
        own, usual = leads[at == size], stretch[max(size - 1, 0)]
        seen = np.quantile(own, _STRETCH_QUANTILE) / overall if len(own) else usual
        stretch[size] = (seen * len(own) + usual * _USUAL_TRIALS) / (len(own) + _USUAL_TRIALS)
    return stretch


def _log_chance(leads: Reals, lead: float) -> float:
    tail = leads[-_TAIL - 1 :]
    beaten = 1 + len(leads) - np.searchsorted(leads, lead)
    beyond = max(lead - leads[-1], 0) / max(tail[1:].mean() - tail[0], 1)
    return float(np.log(beaten / (1 + len(leads))) - beyond)
