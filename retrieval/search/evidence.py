"""The sparse scorers, as far down the shortlist as matters."""

import numpy as np

from retrieval.calibration.odds import FIELD
from retrieval.search.field import SHORTLIST, Field
from retrieval.search.methods import Scores
from retrieval.search.options import Options
from retrieval.search.question import Question
from retrieval.search.view import Numbers, View

_REACH = 1.5
_AT_ONCE = 16  # profiles scored together: more would fall out of the processor's cache


def gather(
    view: View, question: Question, options: Options, field: Field
) -> tuple[Numbers, dict[str, Scores]]:
    """Those who were scored, and their z-scores. Rounds grow, until one holds nobody in reach."""
    wanted = max(options.k, FIELD)
    size = field.authors if options.exhaustive else options.shortlist or SHORTLIST
    listed = np.empty(0, np.int64) if field.listed is None else field.listed
    waiting = np.empty(0, np.int64)
    if len(listed) < field.authors:
        waiting = field.shortlist(view, question, max(size, wanted))
        waiting = waiting[~np.isin(waiting, listed)] if len(listed) else waiting
    adaptive = not options.exhaustive and options.shortlist is None
    done = wanted if adaptive else len(waiting)
    numbers = np.concatenate([listed, waiting[:done]])
    parts = _scores(view, question, numbers)
    while done < len(waiting) and _in_reach(question.mix(parts), done // 2):
        more = waiting[done : 2 * done]
        numbers, found = np.concatenate([numbers, more]), _scores(view, question, more)
        parts = {name: np.concatenate([parts[name], found[name]]) for name in parts}
        done *= 2
    return numbers, parts


def chunks(numbers: Numbers) -> list[list[int]]:
    return [numbers[at : at + _AT_ONCE].tolist() for at in range(0, len(numbers), _AT_ONCE)]


def _in_reach(scores: Scores, latest: int) -> bool:
    return bool(scores[-latest:].max() > scores.max() - _REACH)


def _scores(view: View, question: Question, numbers: Numbers) -> dict[str, Scores]:
    found = [question.sparse_scores([view.profile(n) for n in each]) for each in chunks(numbers)]
    return {name: np.concatenate([each[name] for each in found], dtype=float) for name in found[0]}
