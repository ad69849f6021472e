"""One fit: from a sample to the model, the scorers, the cohort and the calibration."""

from dataclasses import replace
from functools import partial
from operator import methodcaller

import numpy as np

from kakite.index.language.text import Mask, Places
from kakite.index.progress import progress
from kakite.index.style.matrix import Dense, TermMatrix
from kakite.index.style.quotation import SUSPECTS, Shingles, fingerprints
from kakite.index.style.raw import Tally
from kakite.index.style.vocabulary import Counts
from kakite.index.workers import Workers
from kakite.retrieval.calibration.calibration import Calibration
from kakite.retrieval.calibration.fusion import Fusion
from kakite.retrieval.calibration.trials import Trials
from kakite.retrieval.fitting.cohort import Cohort, HeldOut
from kakite.retrieval.fitting.embedding import Embedding
from kakite.retrieval.fitting.features import Extraction, extract
from kakite.retrieval.fitting.fitted import Fitted
from kakite.retrieval.fitting.sample import BLOCK, Sample
from kakite.retrieval.scorers import FUSED
from kakite.retrieval.scorers.delta import Delta
from kakite.retrieval.scorers.ensemble import STYLE, Ensemble
from kakite.retrieval.scorers.marks import Marks
from kakite.retrieval.scorers.normalisation import (
    KINDS,
    Batch,
    Moments,
    Normalised,
    standardise,
)
from kakite.retrieval.scorers.scorer import Training
from kakite.retrieval.scorers.whitened import Whitened

_FOLDS = 10
_SAME_WORK = 0.7  # the part of a text's score that it owes to a profile from its own work
_BLOCK = 256  # profiles that are dense at a time


def fit(sample: Sample, workers: Workers) -> tuple[Fitted, Cohort]:
    fitted, cohort, _ = fit_with_trials(sample, workers)
    return fitted, cohort


def fit_with_trials(sample: Sample, workers: Workers) -> tuple[Fitted, Cohort, Trials]:
    sample, features = extract(sample, workers)
    model = features.model
    seen = np.flatnonzero(~sample.held)
    authors = np.unique(sample.authors[seen], return_inverse=True)[1]
    training = Training(model, TermMatrix.of([features.counts[n] for n in seen]), authors)
    training.shares(Whitened.view)  # worked out once, for all the threads
    fits = workers.in_threads(methodcaller("fit", training), FUSED.values())
    scorers = dict(zip(FUSED, progress(fits, "fitting", len(FUSED)), strict=True))
    style = scorers[STYLE]
    assert isinstance(style, Whitened)
    embedding = Embedding.fit(style, training.profiles)
    normalised = {n: Normalised(model, s, Moments.fit(s, training)) for n, s in scorers.items()}
    ensemble = Ensemble(normalised, Marks.fit(style, training.profiles), np.zeros(KINDS, "f4"))
    del training

    own = sample.by_author()
    kept = [each[~sample.held[each]] for each in own]
    whole = TermMatrix.of([Counts.sum([features.counts[n] for n in each]) for each in own])
    without = TermMatrix.of([Counts.sum([features.counts[n] for n in each]) for each in kept])
    known = embedding(style, whole)

    queries = HeldOut.draw(sample)
    asked = np.unique(np.concatenate([np.empty(0, np.intp), *queries.pieces]))
    asked = asked[sample.held[asked]]
    nearness = embedding(style, TermMatrix.of([features.counts[n] for n in asked])) @ known.T
    counts = _without_quotations(features, kept, asked, nearness, workers)
    texts = TermMatrix.of([Counts.sum([counts[n] for n in each]) for each in queries.pieces])
    in_cohort = queries.unseen & np.array([len(each) <= BLOCK for each in queries.pieces], bool)

    kinds = ensemble.queries(texts[in_cohort])[0].covariates[:, -KINDS:]
    ensemble = replace(ensemble, origin=kinds.sum(axis=0) / max(len(kinds), 1))
    ensemble, scores, lift = _z_scores(
        ensemble, texts, queries.authors, in_cohort, sample.separable, whole, without, workers
    )
    vectors, rest = embedding(style, texts), embedding(style, without)
    nearness = vectors @ known.T
    nearness[np.arange(len(texts)), queries.authors] = np.vecdot(vectors, rest[queries.authors])
    trials = Trials(
        scores,
        nearness,
        queries.authors,
        queries.unseen,
        sample.separable,
        texts.sizes,
        sample.named,
        np.array([sample.held[each].mean() for each in own]),
    )
    worth = [model.analyser.kind.worth.get(each.view, 1) for each in scorers.values()]
    usual = np.array([each.usual for each in scorers.values()]).T * worth
    most = np.array([each.most for each in scorers.values()])
    fusion = Fusion.fit(trials, usual, most, *map(list(scorers).index, (STYLE, "grammar")))
    calibration = Calibration.fit(trials, fusion, sample.population)
    works = _by(sample.works, int(sample.works.max()) + 1)
    delta = Delta.fit([Tally.sum([features.words[n] for n in each]) for each in works if len(each)])
    found = np.array(
        [fingerprints(features.shingles[each[0]]) for each in queries.pieces], np.uint64
    )
    in_cohort &= found.reshape(len(texts), -1).any(axis=1) if len(texts) else False
    cohort = Cohort(texts[in_cohort], found[in_cohort], lift[in_cohort])
    return Fitted(model, ensemble, embedding, delta, calibration), cohort, trials


def _by(labels: Places, count: int) -> list[Places]:
    """For each label, the places that have it."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.searchsorted(labels[order], np.arange(1, count)))


def _without_quotations(
    features: Extraction, kept: list[Places], asked: Places, nearness: Dense, workers: Workers
) -> list[Counts]:
    """Every piece's counts. The `asked` lose what they share with their nearest authors' `kept`
    pieces, as a query does.
    """
    none, shingle = np.empty(0, np.uint64), features.model.analyser.kind.shingle
    known = [
        Shingles.of(np.concatenate([none, *(features.shingles[n] for n in each)]), shingle)
        for each in kept
    ]
    nearest = np.argsort(-nearness, axis=1)[:, :SUSPECTS].tolist()
    sources = {n: [known[a] for a in near] for n, near in zip(asked.tolist(), nearest, strict=True)}
    parts = workers.in_threads(partial(features.without_quotations, sources), features.held)
    found = {n: counts for part in parts for n, counts in part.items()}
    return [found.get(n, counts) for n, counts in enumerate(features.counts)]


def _z_scores(
    ensemble: Ensemble,
    texts: TermMatrix,
    authors: Places,
    in_cohort: Mask,
    separable: Mask,
    whole: TermMatrix,
    without: TermMatrix,
    workers: Workers,
) -> tuple[Ensemble, Dense, Dense]:
    """Ask every text of the sample's authors, as the finished index would.

    Gives the ensemble with its usual deviations, z-scores (texts, authors, terms), and the cohort's
    lift. A text's own author is scored `without` their held-out pieces, and against a cohort with
    nothing of theirs.
    """
    if not len(authors):
        none = np.empty((0, len(whole), len(ensemble.starts)), np.float32)
        return ensemble, none, none[:, 0]
    asked, row = np.unique(authors, return_inverse=True)
    batches = list(map(Batch, ensemble.queries(texts)))
    blocks = [*whole.blocks(_BLOCK), *without[asked].blocks(_BLOCK)]

    def score(block: TermMatrix) -> list[Dense]:
        return [ask(own) for ask, own in zip(batches, ensemble.values(block), strict=True)]

    scores = np.hstack([*progress(workers.in_threads(score, blocks), "calibrating", len(blocks))])
    everyone = np.arange(len(authors))
    lift = _lift(scores[:, len(whole) + row, everyone].T, separable, authors)
    others = np.r_[np.arange(len(whole)), asked][:, None] != authors
    scorers = {}
    for (name, each), own in zip(ensemble.scorers.items(), scores, strict=False):
        usual = own[others & in_cohort]
        deviation = (float(usual.std()) if len(usual) else 0) or 1.0
        scorers[name] = replace(each, moments=replace(each.moments, deviation=deviation))
    ensemble, sizes = replace(ensemble, scorers=scorers), np.r_[whole.sizes, without.sizes[asked]]
    covariates = np.array([batch.queries.covariates for batch in batches])
    z = np.zeros((len(authors), len(sizes), len(batches)), np.float32)

    def normalise(fold: int) -> None:
        inside = authors % _FOLDS == fold
        cohort = np.flatnonzero(in_cohort & ~inside)
        lifted = scores.take(cohort, axis=2) + lift[cohort].T[:, None]
        by_term = list(lifted), list(covariates[:, cohort])
        found = ensemble.norms(*by_term, others[:, cohort], sizes)
        for term, (own, kinds) in enumerate(zip(scores, covariates, strict=True)):
            z[inside, :, term] = standardise(own[:, inside], kinds[inside], found[:, term]).T

    list(workers.in_threads(normalise, range(_FOLDS)))
    z[everyone, authors] = z[everyone, len(whole) + row]
    return ensemble, z[:, : len(whole)], lift


def _lift(own: Dense, separable: Mask, authors: Places) -> Dense:
    """From each text's scores with its `own` author, what to add to its scores with the others.

    A text from a work that the fit saw scores too high with its author, and so with the mean
    candidate. Among a few, all the others would then expect too little of any text, and win.
    That is no advantage over those who are known from one work too.
    """
    share = _SAME_WORK * separable.sum() / max(len(separable) - 1, 1) ** 2 * ~separable[authors]
    return np.asarray(own * share[:, None], np.float32)
