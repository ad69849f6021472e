"""What a query may ask for."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

from kakite.index.errors import Error, check_integer
from kakite.retrieval.scorers.delta import MOST_WORDS
from kakite.retrieval.search.methods import CLASSIFIERS, DELTAS, PAPER, methods, scorers


@dataclass(frozen=True, kw_only=True)
class Options:
    """`weights` names every scorer to be fused, in place of the method's own.

    `shortlist` fixes how many candidates are scored; left alone, the index's fit says.
    `among` names the only candidates who may be in the answer. `words` and `culling` are the
    Deltas': how many words or which, and the least share of works that must have each.
    Without `paper_scores`, the default method leaves the paper's three out of a match's `scores`.
    """

    k: int = 10
    method: str = "default"
    weights: Mapping[str, float] | None = None
    shortlist: int | None = None
    exhaustive: bool = False
    among: Sequence[str] = ()
    false_match_rate: float = 0.05
    prior_absent: float = 0.5
    words: int | Sequence[str] | None = None
    culling: float = 0.0
    paper_scores: bool = True

    def __post_init__(self) -> None:
        among = (self.among,) if isinstance(self.among, str) else tuple(self.among)
        object.__setattr__(self, "among", among)
        check_integer("k", self.k, 1)
        if self.shortlist is not None:
            check_integer("the shortlist", self.shortlist, 1)
        if self.method not in methods():
            raise Error(f"there is no method {self.method!r}. Choose from: {', '.join(methods())}.")
        if self.method in CLASSIFIERS and (self.weights is not None or self.shortlist is not None):
            raise Error(
                f"{self.method} is a classifier, so it takes neither weights nor a shortlist."
            )
        if self.exhaustive and self.shortlist is not None:
            raise Error("an exhaustive search has no shortlist. Choose one or the other.")
        if not 0 < self.false_match_rate < 1:
            raise Error(
                f"the false-match rate must be between 0 and 1, not {self.false_match_rate}."
            )
        if not 0 <= self.prior_absent < 1:
            raise Error(f"the prior must be at least 0 and below 1, not {self.prior_absent}.")
        if self.weights is not None:
            _check_weights(self.weights, self.method)
        object.__setattr__(self, "words", check_words(self.words, self.culling))
        if (self.words or self.culling) and DELTAS.keys().isdisjoint(self.fusion or ()):
            raise Error("only the methods delta and burrows take words and culling. Name one.")

    @property
    def fusion(self) -> Mapping[str, float] | None:
        """The scorers' weights, or None for the calibrated default."""
        if self.weights is not None:
            return {name: weight for name, weight in self.weights.items() if weight}
        if self.method == "default":
            return None
        return PAPER if self.method == "paper" else {self.method: 1.0}


def check_words(words: object, culling: float) -> int | tuple[str, ...] | None:
    """How many words the Deltas take, or which."""
    if not (isinstance(culling, Real) and 0 <= culling <= 1):
        raise Error(f"culling is a share from 0 to 1, not {culling!r}.")
    if words is None:
        return None
    if isinstance(words, str) or not isinstance(words, Iterable):
        check_integer("words", words, 2, MOST_WORDS)
        return int(str(words))
    listed = tuple(dict.fromkeys(str(each).strip().lower() for each in words))
    if len(listed) < 2:
        raise Error("a list of words needs at least two.")
    return listed


def _check_weights(weights: Mapping[str, float], method: str) -> None:
    if method in scorers():
        raise Error(f"{method} is a single scorer, so it takes no weights. Use the method paper.")
    for name, weight in weights.items():
        if name not in scorers():
            raise Error(
                f"there is no scorer {name!r} to weight. Choose from: {', '.join(scorers())}."
            )
        if not (isinstance(weight, Real) and math.isfinite(weight) and weight >= 0):
            raise Error(f"the weight of {name} must be a number of at least 0, not {weight}.")
    if not any(weights.values()):
        raise Error("at least one weight must be above 0.")
