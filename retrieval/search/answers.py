"""Answers, with the fields of the JSON."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kakite.retrieval.search.candidate_set import CandidateSet
from kakite.retrieval.search.copies import Copy, Passage, locate_copy, set_aside
from kakite.retrieval.search.match import Match, PaperScores
from kakite.retrieval.search.options import Options
from kakite.retrieval.search.parts import Part, disagreement
from kakite.retrieval.search.question import Question
from kakite.retrieval.search.ranking import Ranking, rank
from kakite.retrieval.search.reasons import ReasonCode, reason
from kakite.retrieval.search.verdict import NO_EVIDENCE, Judgement, Verdict, judge
from kakite.retrieval.search.view import View


@dataclass(frozen=True)
class Answer:
    """Only the default method has a verdict and probabilities.

    `chance` is how often a stranger's text gives a candidate the winner's lead. `closed_accuracy`
    is how often the method put the author first, in `closed_trials` on these candidates' held-out
    works of about this length. `disagreement` lists parts of the text that match different
    authors. In a batch, a query that cannot be answered has an `error` and nothing else.
    """

    query: str
    characters: int = 0
    verdict: Verdict | None = None
    reason: str | None = None
    reason_code: ReasonCode | None = None
    none_probability: float | None = None
    chance: float | None = None
    copy: Copy | None = None
    disagreement: list[Part] | None = None
    matches: list[Match] = field(default_factory=list)
    error: str | None = None
    closed_accuracy: float | None = None
    closed_trials: int = 0
    set_aside: list[Passage] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        if self.error is not None:
            return {"query": self.query, "error": self.error}
        return {key: value for key, value in dataclasses.asdict(self).items() if key != "error"}

    def rows(self) -> list[dict[str, Any]]:
        """One flat row for each match, as for a DataFrame."""
        whole = self.to_dict()
        if "disagreement" in whole:
            whole["disagreement"] = bool(self.disagreement)
        rows = [whole | match | match["scores"] for match in whole.get("matches", ())] or [whole]
        nested = ("matches", "scores", "copy", "set_aside")
        return [{k: v for k, v in row.items() if k not in nested} for row in rows]


@dataclass(frozen=True)
class Finding:
    """All that one search found, for those who need more than the answer."""

    question: Question
    field: CandidateSet
    ranking: Ranking
    judgement: Judgement | None


def search(view: View, question: Question, options: Options, without: int | None = None) -> Finding:
    """`without` leaves one candidate out, as when the question is their own text."""
    field = CandidateSet.of(view, options, without)
    ranking = rank(view, question, options, field)
    judgement = None if ranking.evidence is None else judge(question, ranking, field, options)
    return Finding(question, field, ranking, judgement)


def respond(view: View, question: Question, options: Options, name: str) -> Answer:
    """The whole answer to a user's text."""
    finding = search(view, question, options)
    found = answer(view, finding, name, options.k, options.paper_scores)
    if parts := disagreement(view, question, finding.ranking, options):
        return dataclasses.replace(found, disagreement=parts)
    return found


def answer(view: View, finding: Finding, name: str, k: int, paper_scores: bool = True) -> Answer:
    question, ranking, judged = finding.question, finding.ranking, finding.judgement
    copy = None if ranking.copied is None else locate_copy(view, question, ranking.copied)
    matches = _matches(view, finding, k, paper_scores)
    plain = Answer(name, question.characters, copy=copy, matches=matches)
    if judged is None or ranking.evidence is None:
        return plain
    reading, field = ranking.evidence.reading, finding.field
    closed = None
    if field.named == view.totals.candidates and judged.reason_code not in NO_EVIDENCE:
        closed = view.fitted.calibration.accuracy(reading.size, field.named)
    found = dataclasses.replace(
        plain,
        verdict=judged.verdict,
        reason_code=judged.reason_code,
        none_probability=judged.none,
        chance=judged.chance,
        closed_accuracy=closed and closed[0] / closed[1],
        closed_trials=closed[1] if closed else 0,
        set_aside=set_aside(view, question, reading),
    )
    return dataclasses.replace(found, reason=reason(found))


def _matches(view: View, finding: Finding, k: int, paper_scores: bool) -> list[Match]:
    question, ranking, judged = finding.question, finding.ranking, finding.judgement
    shown = np.flatnonzero(ranking.named)[:k]
    numbers, parts = ranking.numbers[shown].tolist(), ranking.parts
    rows = np.column_stack([ranking.scores, *parts.values()])[shown].tolist()
    paper, probabilities, if_present = None, [None] * len(shown), [None] * len(shown)
    if judged is not None and paper_scores:
        view.foresee(numbers, texts=True)
        paper = PaperScores(
            question.raw_later(), list(map(view.raw_later, numbers)), len(question.text)
        )
    if judged is not None:
        probabilities = judged.probabilities.tolist()
        if judged.reason_code not in NO_EVIDENCE:
            if_present = judged.if_present.tolist()
    matches = []
    for place, (number, (score, *own)) in enumerate(zip(numbers, rows, strict=True)):
        scores = dict(zip(parts, own, strict=True))
        scores = paper.joined(place, scores) if paper else scores
        author = view.catalogue.candidate(number).name
        matches.append(
            Match(place + 1, author, score, probabilities[place], scores, if_present[place])
        )
    return matches
