"""`kakite explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import kakite
from kakite.cli import answers, inputs, options
from kakite.cli.output import Format, Printer, counted, printer, safe
from kakite.retrieval.search.verdict import NO_EVIDENCE

if TYPE_CHECKING:
    from kakite.retrieval.explanation.explanation import Explanation

_PARTS = {
    "habits": "the habits above",
    "other_features": "thousands of weaker habits of the text; a larger -k lists more",
    "other_lacking": "other words and variants that the text does without",
    "baseline": "allowing for how readily anybody's text resembles each of the two",
    "unconfirmed": "taken off a likeness that only one kind of habit shows",
    "paper": "Tankard, compression and mixed Pearson, which settle a near tie",
}


def command(
    path: options.IndexPath,
    file: options.QueryFile = None,
    text: options.Text = None,
    author: Annotated[
        str | None, Option(metavar="A", help="Whose case to make.  [default: the closest]")
    ] = None,
    versus: Annotated[
        str | None, Option(metavar="B", help="Against whom.  [default: the closest of the rest]")
    ] = None,
    everybody: Annotated[
        bool, Option("--everybody", help="Against the closest other authors together.")
    ] = False,
    like: Annotated[
        str | None,
        Option(metavar="AUTHOR", help="Take this candidate's text, to explain a link to --author."),
    ] = None,
    k: Annotated[int, Option("-k", metavar="N", help="How many habits for each.")] = 10,
    report: options.Report = None,
    language: options.Language = "en",
    encoding: options.Encoding = None,
    format: options.OutputFormat = None,
    output: options.Output = None,
) -> None:
    """Why this author, and not that one?

    Lists the habits that speak for each. The report also colours the text by whom it favours.

    \b
    Example:
      kakite explain novelists.kakite letter.txt --report why.html
      kakite explain novelists.kakite letter.txt --author 太宰治 --versus 坂口安吾
      kakite explain chat.kakite --like new_account --author old_account
    """
    file = inputs.one_path(file)
    if like and (file or text is not None or versus or not author):
        raise kakite.Error("--like explains a pair of accounts. Give only the other, as --author.")
    inputs.check_outputs(output, report, language, path, file)
    with kakite.open(path) as index, printer(format, output) as out:
        query = None
        if like and author:
            found = index.explain_link(like, author, k=k)
        else:
            query = inputs.one_query(file, text, kakite.Reading(encoding).over(index.reading))
            name = Path(query.name).name
            found = index.explain(query.text, author, versus, k=k, name=name, everybody=everybody)
        if report:
            from kakite.reports.explain import explain_report

            hashes = [inputs.hashed(file, query)] if query else []
            explain_report(found, inputs=hashes, language=language).save(report)
        if out.format is Format.table:
            _table(out, found)
        else:
            out.rows([found.to_dict()] if out.format is Format.json else found.rows())


def _table(out: Printer, found: "Explanation") -> None:
    answer = found.answer
    named = f" ({safe(answer.matches[0].author)})" if answer.verdict == "match" else ""
    out.line(f"{safe(found.query)} ({counted(found.characters, 'character')})")
    out.line(f"Verdict: {answer.verdict}{named}\n{safe(answer.reason or '')}\n")
    if answer.reason_code in NO_EVIDENCE:
        return
    out.line(f"A: {safe(found.author)}, score {found.author_score:z.2f}")
    out.line(f"B: {safe(found.versus or 'everybody else')}, score {found.versus_score:z.2f}\n")
    out.line("Habits, with their rates for each 10,000 characters (* may be topic)")
    out.rows(
        {
            "for": "A" if habit.favours == found.author else "B",
            "habit": "lacks " * (habit.kind == "lacking") + habit.habit + " *" * habit.noun,
            "adds": habit.contribution,
            "count": habit.count,
            "text": habit.in_query,
            "A": habit.in_author,
            "B": habit.in_versus,
            "everyone": habit.in_everyone,
            "known example": next((each.brief() for each in habit.examples), ""),
        }
        for habit in found.habits
    )
    out.line()
    for habit in found.habits:
        if habit.choice:
            own, other = "AB" if habit.favours == found.author else "BA"
            out.line(f"Like {own}, the text {safe(habit.choice.said(other))}.")
    answers.set_aside(out, found.set_aside, repeats=True)
    out.line(f"\nThe margin, A - B, is {found.margin:+z.2f}.")
    for part, value in sorted(found.parts.items(), key=lambda each: -each[1] * found.margin):
        if round(value, 2):
            out.line(f"  {value:+6.2f}  {_PARTS[part]}")
    terms = (f"{name} {value:+z.2f}" for name, value in found.scorers.items())
    out.line(f"By scorer: {', '.join(terms)}")
    for side, scorer in zip("AB", found.rests_on, strict=True):
        if scorer == "all_but_grammar":
            out.line(f"Grammar does not bear out the likeness to {side}, so it counts for less.")
        elif scorer == "marks":
            out.line(f"The likeness to {side} rests on a few extreme traits, and counts for less.")
        elif scorer:
            out.line(f"The likeness to {side} rests on one scorer, {scorer}, and counts for less.")
    out.line(
        f"Content words are {found.noun_share:.0%} of the evidence and add "
        f"{found.noun_margin:+z.2f}."
    )
