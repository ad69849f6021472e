"""Whether the parts of a query point to different authors."""

from dataclasses import dataclass

import numpy as np

from kakite.retrieval.calibration.odds import lead
from kakite.retrieval.search.candidate_set import CandidateSet
from kakite.retrieval.search.options import Options
from kakite.retrieval.search.question import Question
from kakite.retrieval.search.ranking import Ranking, rank
from kakite.retrieval.search.verdict import NO_EVIDENCE, judge
from kakite.retrieval.search.view import View

LONG = 12_000  # characters from which the parts are always asked
_SHORTEST = 1500  # from which they are asked if the runner-up stands out too
_STANDS_OUT, _RISE = 2.0, 0.25  # deviations of those behind, and more by the log of the authors
_PARTS, _PART = 4, 3000
_SURE = 0.8


@dataclass(frozen=True)
class Part:
    """Characters `start` to `end` of the cleaned text, which match this `author` by themselves."""

    start: int
    end: int
    author: str
    probability: float


def disagreement(view: View, question: Question, whole: Ranking, options: Options) -> list[Part]:
    """Of a few samples from start to end, the sure matches, if they are not all one author's."""
    text = question.text
    if whole.evidence is None or len(text) < _SHORTEST:
        return []
    count, size, field = _PARTS, _PART, CandidateSet.of(view, options)
    if len(text) <= LONG:
        others = whole.evidence.field(whole.evidence.scores)[1:]
        least = _STANDS_OUT + _RISE * np.log(field.authors)
        if len(others) > 6 and lead(others[:1], others)[0] < least:
            return []
        count, size = 2, min(_PART, len(text) * 2 // 5)
    sure = []
    for start in np.linspace(0, len(text) - size, count, dtype=int).tolist():
        part = Question(view.fitted, text[start : start + size])
        ranking = rank(view, part, options, field)
        judged = judge(part, ranking, field, options)
        # An index that cannot judge strangers still says which of its candidates is likeliest.
        likely = judged.if_present if judged.verdict == "inconclusive" else judged.probabilities
        named = ranking.named[0] and judged.verdict != "no_match"
        if named and judged.reason_code not in NO_EVIDENCE and likely[0] >= _SURE:
            name = view.catalogue.candidate(ranking.numbers[0]).name
            sure.append(Part(start, start + size, name, float(judged.probabilities[0])))
    return sure if len({part.author for part in sure}) > 1 else []
