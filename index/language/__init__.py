"""Analysers: from a text to its canonical form, its words and its n-gram keys."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kakite.index.language.analysis import Analysis, CommonWords, Tagging
from kakite.index.language.japanese import Japanese
from kakite.index.language.line_cache import Lexicon
from kakite.index.language.spaced import Spaced

# The first that suits a text is its analyser.
ANALYSERS: dict[str, type[Analysis]] = {"ja": Japanese, "other": Spaced}


def detect(texts: Iterable[str]) -> str:
    text = "".join(text[:2000] for text in texts)
    return next(name for name, analyser in ANALYSERS.items() if analyser.suits(text))


@dataclass(frozen=True)
class Analyser:
    """One of `ANALYSERS`, with the `common` words and the `lexicon` of its fit."""

    language: str
    common: CommonWords = field(default_factory=CommonWords)
    lexicon: Lexicon = field(default_factory=Lexicon)

    @property
    def kind(self) -> type[Analysis]:
        return ANALYSERS[self.language]

    def analyse(self, text: str, tagging: Tagging | None = None) -> Analysis:
        """With the text's `tagging`, if that was done elsewhere."""
        return self.kind(text, self.common, self.lexicon, tagging)

    def tag(self, text: str) -> Tagging:
        return self.analyse(text).tagging
