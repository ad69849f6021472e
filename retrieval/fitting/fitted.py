"""All that stays frozen from one fit to the next, and how it is stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from kakite.index.errors import Error
from kakite.index.language import ANALYSERS
from kakite.index.storage.schema import flatten, restore
from kakite.index.style.matrix import Dense, TermMatrix
from kakite.index.style.model import Model
from kakite.retrieval.calibration.calibration import Calibration
from kakite.retrieval.fitting.embedding import Embedding
from kakite.retrieval.scorers import FUSED
from kakite.retrieval.scorers.delta import Delta
from kakite.retrieval.scorers.ensemble import Ensemble
from kakite.retrieval.scorers.marks import Marks
from kakite.retrieval.scorers.normalisation import Moments, Normalised
from kakite.retrieval.scorers.whitened import Whitened


@dataclass(frozen=True)
class Fitted:
    model: Model
    ensemble: Ensemble
    embedding: Embedding
    delta: Delta
    calibration: Calibration

    @property
    def style(self) -> Whitened:
        return self.ensemble.style

    def place(self, scorer: str) -> int:
        if scorer not in self.ensemble.scorers:
            raise Error(f"the index was made without the scorer {scorer!r}. Run `kakite refit`.")
        return list(self.ensemble.scorers).index(scorer)

    def embed(self, texts: TermMatrix) -> Dense:
        return self.embedding(self.style, texts)

    def flatten(self) -> dict[str, Any]:
        """The analyser, its families and the scorers are recorded by name."""
        values: dict[str, Any] = {"analyser": _identity(self.model.analyser.language)}
        values |= {"scorers": list(self.ensemble.scorers), "origin": self.ensemble.origin}
        for name in ("model", "embedding", "delta", "calibration"):
            values |= flatten(getattr(self, name), f"{name}.")
        values |= flatten(self.ensemble.marks, "marks.")
        for name, each in self.ensemble.scorers.items():
            values |= flatten(each.scorer, f"scorer {name}.")
            values |= flatten(each.moments, f"moments {name}.")
        return values

    @classmethod
    def restore(cls, values: Mapping[str, Any]) -> Self:
        language, version, *_ = built_with = values["analyser"]
        if language not in ANALYSERS or built_with != _identity(language):
            raise Error(
                f"the index was made with another analyser ({language}, {version}). "
                "Run `kakite refit`."
            )
        if unknown := [name for name in values["scorers"] if name not in FUSED]:
            raise Error(f"the index was made with the scorer {unknown[0]!r}. Run `kakite refit`.")
        model = restore(Model, values, "model.")
        scorers = {
            name: Normalised(
                model,
                restore(FUSED[name], values, f"scorer {name}."),
                restore(Moments, values, f"moments {name}."),
            )
            for name in values["scorers"]
        }
        return cls(
            model,
            Ensemble(scorers, restore(Marks, values, "marks."), values["origin"]),
            restore(Embedding, values, "embedding."),
            restore(Delta, values, "delta."),
            restore(Calibration, values, "calibration."),
        )


def _identity(language: str) -> list[str]:
    analyser = ANALYSERS[language]
    return [language, analyser.version, *(family.name for family in analyser.families())]
