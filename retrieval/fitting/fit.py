"""One fit: from a sample to the model, the scorers, the cohort and the calibration."""

from dataclasses import replace

import numpy as np

from kakite.index.language.text import Places
from kakite.index.progress import progress
from kakite.index.style.matrix import Dense, TermMatrix
from kakite.index.style.quotation import SUSPECTS, Shingles, marks
from kakite.index.style.raw import Tally
from kakite.index.style.vocabulary import Counts
from kakite.index.workers import Workers
from kakite.retrieval.calibration.calibration import Calibration
from kakite.retrieval.calibration.trials import Trials
from kakite.retrieval.fitting.cohort import Cohort, HeldOut
from kakite.retrieval.fitting.embedding import Embedding
from kakite.retrieval.fitting.features import Extraction, extract
from kakite.retrieval.fitting.fitted import Fitted
from kakite.retrieval.fitting.sample import BLOCK, Sample
from kakite.retrieval.scorers import FUSED
from kakite.retrieval.scorers.delta import Delta
from kakite.retrieval.scorers.ensemble import Ensemble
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
    scorers = {name: kind.fit(training) for name, kind in progress(FUSED.items(), "fitting")}
    style = scorers["whitened"]
    assert isinstance(style, Whitened)
    embedding = Embedding.fit(style, training.profiles)
    moments = {name: Moments.fit(scorer, training) for name, scorer in scorers.items()}
    del training

    own = sample.by_author()
    whole = TermMatrix.of([Counts.sum([features.counts[n] for n in each]) for each in own])
    kept = [each[~sample.held[each]] for each in own]
    without = TermMatrix.of([Counts.sum([features.counts[n] for n in each]) for each in kept])
    known = embedding(style, whole)

    queries = HeldOut.draw(sample)
    asked = np.unique(np.concatenate([np.empty(0, np.intp), *queries.pieces]))
    asked = asked[sample.held[asked]]
    nearness = embedding(style, TermMatrix.of([features.counts[n] for n in asked])) @ known.T
    counts = _without_quotations(sample, features, kept, asked, nearness)
    texts = TermMatrix.of([Counts.sum([counts[n] for n in each]) for each in queries.pieces])
    in_cohort = queries.unseen & np.array([len(each) <= BLOCK for each in queries.pieces], bool)

    normalised = {name: Normalised(model, scorers[name], moments[name]) for name in scorers}
    kinds = (
        Ensemble(normalised, np.zeros(KINDS, np.float32)).queries(texts[in_cohort])[0].covariates
    )
    ensemble = Ensemble(normalised, kinds[:, -KINDS:].sum(axis=0) / max(len(kinds), 1))
    scores = []
    for name, asking in zip(progress(scorers, "calibrating"), ensemble.queries(texts), strict=True):
        each, batch = normalised[name], Batch(asking)
        normalised[name], z = _z_scores(each, batch, queries.authors, in_cohort, whole, without)
        scores.append(z)
    vectors, rest = embedding(style, texts), embedding(style, without)
    nearness = vectors @ known.T
    nearness[np.arange(len(texts)), queries.authors] = np.vecdot(vectors, rest[queries.authors])
    trials = Trials(
        np.stack(scores, axis=-1),
        nearness,
        queries.authors,
        queries.unseen,
        sample.separable,
        texts.sizes,
        sample.named,
    )
    worth = [model.analyser.kind.worth.get(each.view, 1) for each in scorers.values()]
    usual = np.array([each.usual for each in scorers.values()]).T * worth
    calibration = Calibration.fit(trials, usual, list(scorers).index("grammar"), sample.population)
    works = _by(sample.works, int(sample.works.max()) + 1)
    delta = Delta.fit([Tally.sum([features.words[n] for n in each]) for each in works if len(each)])
    found = np.array([marks(features.shingles[each[0]]) for each in queries.pieces], np.uint64)
    in_cohort &= found.reshape(len(texts), -1).any(axis=1) if len(texts) else False
    cohort = Cohort(texts[in_cohort], found[in_cohort])
    return Fitted(model, ensemble, embedding, delta, calibration), cohort, trials


def _by(labels: Places, count: int) -> list[Places]:
    """For each label, the places that have it."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.searchsorted(labels[order], np.arange(1, count)))


def _without_quotations(
    sample: Sample, features: Extraction, kept: list[Places], asked: Places, nearness: Dense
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
    found = features.without_quotations(sources)
    return [found.get(n, counts) for n, counts in enumerate(features.counts)]


def _z_scores(
    scorer: Normalised,
    batch: Batch,
    authors: Places,
    in_cohort: np.ndarray,
    whole: TermMatrix,
    without: TermMatrix,
) -> tuple[Normalised, Dense]:
    """Ask every text of the sample's authors, as the finished index would.

    Gives the scorer with its usual deviation, and the z-scores (texts, authors). A text's own
    author is scored `without` their held-out pieces, and against a cohort with nothing of theirs.
    """
    if not len(authors):
        return scorer, np.empty((0, len(whole)), np.float32)
    asked, row = np.unique(authors, return_inverse=True)
    blocks = (*whole.blocks(_BLOCK), *without[asked].blocks(_BLOCK))
    scores = np.vstack([batch(scorer.profiles(each)) for each in blocks])
    others = np.r_[np.arange(len(whole)), asked][:, None] != authors
    usual = scores[others & in_cohort]
    deviation = (float(usual.std()) if len(usual) else 0) or 1.0
    scorer = replace(scorer, moments=replace(scorer.moments, deviation=deviation))
    sizes = np.r_[whole.sizes, without.sizes[asked]]
    covariates, z = batch.queries.covariates, np.zeros_like(scores)
    for fold in range(_FOLDS):
        inside = authors % _FOLDS == fold
        cohort = in_cohort & ~inside
        found = scorer.norms(scores[:, cohort], covariates[cohort], others[:, cohort], sizes)
        z[:, inside] = standardise(scores[:, inside], covariates[inside], found)
    everyone = np.arange(len(authors))
    z[authors, everyone] = z[len(whole) + row, everyone]
    return scorer, z[: len(whole)].T
