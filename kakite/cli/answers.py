"""Answers in print."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from kakite.cli.output import Format, Printer, counted, safe
from kakite.retrieval.explanation.leaders import names_favourite
from kakite.retrieval.search.answers import Answer
from kakite.retrieval.search.copies import Copy, Passage
from kakite.retrieval.search.reasons import reason
from kakite.retrieval.search.verification import SameAuthor, Verification

_SMALL = ("few_authors", "small_fit")  # scores against so few authors would mislead
_NOTABLE = 40  # characters: shorter passages are often shared by chance
_COPY = [f"copy.{field.name}" for field in dataclasses.fields(Copy)]


def show(out: Printer, answers: Iterable[Answer]) -> None:
    """Print each answer as it arrives."""
    if out.format is Format.json:
        out.rows(answer.to_dict() for answer in answers)
    elif out.format is Format.csv:
        _csv(out, iter(answers))
    else:
        for number, answer in enumerate(answers):
            if number:
                out.line()
            _table(out, answer)


class VerdictCounter:
    """Counts a batch's answers on their way to being printed."""

    def __init__(self) -> None:
        self.verdicts: Counter[str | None] = Counter()
        self.tried = 0
        self.failed = 0
        self.first_error: str | None = None

    def count(self, answer: Answer) -> Answer:
        self.verdicts[answer.verdict] += 1
        self.tried += answer.chance is not None
        if answer.error is not None:
            self.failed += 1
            self.first_error = self.first_error or _failure(answer)
        return answer

    def by_chance(self, rate: float, whole_batch: bool) -> str:
        found = ", ".join(
            f"{self.verdicts[verdict]:,} {verdict}"
            for verdict in ("match", "no_match", "inconclusive")
        )
        start = f"{counted(self.verdicts.total(), 'query', 'queries')}: {found}."
        if not self.tried:
            return start
        if whole_batch:
            return f"{start} The chance that any outsider got a match is at most {100 * rate:g}%."
        return (
            f"{start} If all were by outsiders, chance alone would give up to about "
            f"{rate * self.tried:,.3g} matches. --whole-batch holds the rate for them all."
        )


def _failure(answer: Answer) -> str:
    error = answer.error or ""
    return safe(error if error.startswith(answer.query) else f"{answer.query}: {error}")


def _csv(out: Printer, answers: Iterator[Answer]) -> None:
    """The header waits for the first answer that names the scorers."""
    head = []
    for answer in answers:
        head.append(answer)
        if answer.error is None:
            break
    columns = [name for answer in head[-1:] for name in answer.rows()[0] if name != "error"]
    for answer in itertools.chain(head, answers):
        copy = {"copy": dataclasses.asdict(answer.copy)} if answer.copy else {}
        out.rows((row | copy for row in answer.rows()), [*columns, *_COPY, "error"])


def _table(out: Printer, answer: Answer) -> None:
    if answer.error is not None:
        out.line(f"error: {_failure(answer)}")
        return
    out.line(f"{safe(answer.query)} ({counted(answer.characters, 'character')})")
    if answer.verdict:
        named = f" ({safe(answer.matches[0].author)})" if answer.verdict == "match" else ""
        out.line(f"Verdict: {answer.verdict}{named}")
        out.line(safe(answer.reason or ""))
    else:
        out.line("No verdict: only the default method is calibrated.")
        if answer.copy:
            out.line(safe(reason(answer)))
    if answer.disagreement:
        parts = (f"{safe(p.author)} ({p.start:,} to {p.end:,})" for p in answer.disagreement)
        out.line(f"Its parts match different authors: {', '.join(parts)}. See `kakite rolling`.")
    if answer.reason_code in _SMALL:
        out.line("See --background in `kakite build --help`.")
    if names_favourite(answer):
        _closed(out, answer)
    set_aside(out, [each for each in answer.set_aside if each.end - each.start >= _NOTABLE])
    out.line()
    out.rows(_ranking(answer))


def _closed(out: Printer, answer: Answer) -> None:
    first = answer.matches[0]
    assert first.if_present is not None
    share = "over 99%" if first.if_present > 0.99 else f"{first.if_present:.0%}"
    out.line(f"If one of these wrote it: {safe(first.author)}, {share}.")
    if answer.closed_accuracy is not None:
        right, of = round(answer.closed_accuracy * answer.closed_trials), answer.closed_trials
        out.line(f"The first was right in {right:,} of {of:,} held-out texts of about this length.")


def set_aside(out: Printer, passages: Sequence[Passage], repeats: bool = False) -> None:
    """A line for the shared passages, and with `repeats` for the others, each with its longest."""
    for kind in ("shared", "repeated", "overused")[: 1 + 2 * repeats]:
        if some := [each for each in passages if each.kind == kind]:
            longest = max(some, key=lambda each: each.end - each.start)
            whose = longest.author or "another text"
            why = {
                "shared": f"shared word for word with {whose}",
                "repeated": "repeated",
                "overused": "for a word or character that is far commoner here than in known text",
            }[kind]
            more = ", and other such passages." if len(some) > 1 else "."
            out.line(safe(f"Set aside: {longest.text[:30]!r}, {why}{more}"))


def show_ratio(out: Printer, found: Verification | SameAuthor) -> None:
    row = dataclasses.asdict(found)
    if out.format is not Format.json:
        del row["set_aside"]
    if out.format is not Format.table:
        out.rows([row])
        return
    ratio = found.likelihood_ratio
    row |= {"copy": None, "reason_code": None, "chance": None}
    row["likelihood_ratio"] = ratio and f"{float(f'{ratio:.2g}'):,g}"
    row["probability"] = ratio and found.probability
    out.fields({name: value for name, value in row.items() if value is not None})
    set_aside(out, found.set_aside)


def _ranking(answer: Answer) -> list[dict[str, Any]]:
    """An inconclusive answer's probabilities rest on the prior, so they are left out."""
    rows: list[dict[str, Any]] = []
    likely = answer.verdict in ("match", "no_match")
    plain = answer.verdict or all(set(m.scores.values()) == {m.score} for m in answer.matches)
    for match in answer.matches:
        rows.append(
            {"rank": match.rank, "author": match.author}
            | ({"probability": match.probability} if likely else {})
            | ({} if match.if_present is None else {"if present": match.if_present})
            | ({} if answer.reason_code in _SMALL else {"score": match.score})
            | ({} if plain else match.scores)
        )
    if likely:
        none = answer.none_probability
        rows.append(dict.fromkeys(rows[0], "") | {"author": "(none of these)", "probability": none})
    return rows
