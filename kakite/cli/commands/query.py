"""`kakite query`."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import kakite
from kakite.api.querying import QueryOptions
from kakite.cli import answers, cluster, delta, inputs, options
from kakite.cli.output import Format, note, printer, safe
from kakite.index.reading import Corpus, Query, Reading
from kakite.index.reading.problems import left_out_in_words
from kakite.index.reading.queries import for_queries


@options.with_reading("group_column")
def command(
    reading: Reading,
    path: options.IndexPath,
    files: Annotated[
        list[str] | None,
        Argument(metavar="[FILE]...", help="Texts in question; - reads standard input."),
    ] = None,
    text: options.Text = None,
    batch: Annotated[
        Path | None,
        Option("--batch", metavar="TABLE", help="Ask about each row, post or file in it."),
    ] = None,
    by_author: Annotated[
        bool, Option("--by-author", help="One answer for each account of the batch.")
    ] = False,
    like: Annotated[
        list[str] | None,
        Option(
            "--like",
            metavar="AUTHOR...",
            help="Ask with a candidate's own text, and leave them out of the answer.",
        ),
    ] = None,
    k: options.K = 10,
    method: options.Method = "default",
    weights: options.Weights = None,
    words: delta.Words = None,
    culling: delta.Culling = 0,
    shortlist: options.Shortlist = None,
    exhaustive: options.Exhaustive = False,
    among: options.Among = None,
    false_match_rate: options.FalseMatchRate = 0.05,
    prior_absent: options.PriorAbsent = 0.5,
    whole_batch: Annotated[
        bool, Option("--whole-batch", help="Hold the false-match rate for all queries together.")
    ] = False,
    report: options.Report = None,
    language: options.Language = "en",
    jobs: options.Jobs = None,
    scheduler: cluster.Scheduler = None,
    format: options.OutputFormat = None,
    output: options.Output = None,
) -> None:
    """Who wrote this text?

    The verdict is match, no_match or inconclusive. It is a lead, not proof.

    \b
    Example:
      kakite query novelists.kakite letter.txt -k 5 --report case.html
      kakite query chat.kakite --batch posts.csv --format csv -o answers.csv
      kakite query banned.kakite --batch general.json --by-author --since 2024-06
      kakite query chat.kakite --like new_account
    """
    if [bool(files or like), text is not None, batch is not None].count(True) != 1:
        raise kakite.Error(
            "say what to ask about in one way: files, - for standard input, --text, --batch or "
            "--like."
        )
    if by_author and batch is None:
        raise kakite.Error("--by-author needs a table or an export. Name it with --batch.")
    if reading.period() and (like or text is not None):
        raise kakite.Error("--since and --until choose among the posts of a file or a batch.")
    chosen = QueryOptions(
        method=method,
        weights=inputs.weights(weights),
        words=delta.parse(words),
        culling=culling,
        shortlist=shortlist,
        exhaustive=exhaustive,
        among=inputs.names(among),
        false_match_rate=false_match_rate,
        prior_absent=prior_absent,
    )
    paths = [] if like else inputs.paths(map(Path, files or ()))
    batch = inputs.one_path(batch)
    if report and (like or batch or len(paths) > 1):
        raise kakite.Error("a report is about one text. Give one file, or leave out --report.")
    inputs.check_outputs(output, report, language, path, *paths, batch)
    tally, reasons = answers.VerdictCounter(), Counter[str | None]()

    def count_short(answer: kakite.Answer) -> kakite.Answer:
        reasons[answer.reason_code] += 1
        return answer

    with (
        cluster.client(scheduler) as client,
        kakite.open(path, jobs=jobs, client=client) as index,
        printer(format, output) as out,
    ):
        reading = for_queries(replace(reading, group_column="").over(index.reading))
        if out.format is Format.table:
            chosen["paper_scores"] = False
        unsigned = replace(reading, author_column="")  # a row's own author plays no part
        if like:
            authors = inputs.names([*like, *(files or ())])
            found = index.like_each(authors, k, whole_batch=whole_batch, **chosen)
        elif batch and by_author:
            posts = kakite.read(batch, reading=reading)
            found = iter(index.query_accounts(posts, k, whole_batch=whole_batch, **chosen))
            _note_left_out(posts)
        elif batch or len(paths) > 1:
            queries = kakite.read_queries(batch, unsigned) if batch else _each(paths, reading)
            found = index.query_each(queries, k, whole_batch=whole_batch, **chosen)
        else:
            one = inputs.one_query(paths[0] if paths else None, text, reading)
            found = iter([index.query(one.text, k, name=one.name, **chosen)])
            if report:
                from kakite.reports.case import query_report

                name, hashes = Path(one.name).name, [inputs.hashed(next(iter(paths), None), one)]
                query_report(
                    index, one.text, k, name=name, inputs=hashes, language=language, **chosen
                ).save(report)
        answers.show(out, map(tally.count, map(count_short, found)))
    total = tally.verdicts.total()
    if (batch or total > 1) and tally.verdicts[None] < total:
        note(tally.by_chance(false_match_rate, whole_batch))
    if batch and not by_author and 2 * reasons["short"] > total and _has_authors(batch, reading):
        note(
            f"{reasons['short']:,} of these are too short for a verdict. "
            "--by-author asks about all the posts of each account together."
        )
    if tally.failed:
        raise kakite.Error(
            f"{tally.failed:,} of {total:,} could not be answered. The first: {tally.first_error}"
        )


def _note_left_out(posts: Corpus) -> None:
    if posts.left_out:
        note(f"Left out: {left_out_in_words(posts.left_out)}.")
    if posts.skipped:
        note(f"Skipped {len(posts.skipped):,}. The first: {safe(str(posts.skipped[0]))}")


def _has_authors(batch: Path, reading: Reading) -> bool:
    try:
        first = itertools.islice(kakite.read_queries(batch, reading), 100)
        return any(query.author for query in first)
    except kakite.Error:
        return False


def _each(paths: list[Path], reading: Reading) -> Iterator[Query]:
    for path in paths:
        try:
            yield inputs.one_query(path, None, reading)
        except kakite.Error as error:
            yield Query(str(path), "", error=str(error))
