"""`kakite add`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import kakite
from kakite.cli import inputs, options, summary
from kakite.cli.output import printer


def command(
    path: options.IndexPath,
    corpora: Annotated[
        list[Path] | None, Argument(metavar="CORPUS...", help="Files, folders, tables or archives.")
    ] = None,
    author: Annotated[
        str | None, Option("--author", metavar="NAME", help="The author of every text in CORPUS.")
    ] = None,
    background: options.Background = None,
    no_refit: Annotated[
        bool, Option("--no-refit", help="Keep the model even if the index has outgrown it.")
    ] = False,
    dry_run: options.DryRun = False,
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
    author_column: options.AuthorColumn = None,
    text_column: options.TextColumn = None,
    group_column: options.GroupColumn = None,
    id_column: options.IdColumn = None,
    exclude: options.Exclude = None,
    skip_errors: options.SkipErrors = False,
    format: options.OutputFormat = None,
    output: options.Output = None,
) -> None:
    """Add new candidates, or more text for known ones.

    \b
    Example:
      kakite add novelists.kakite 山月記.txt --author 中島敦
      kakite add chat.kakite tonight.csv
    """
    if not corpora and (author is not None or not background):
        raise kakite.Error("name the files to add, as in: kakite add INDEX corpus/")
    columns = author_column, text_column, group_column, id_column
    reading = kakite.Reading(encoding, *columns, tuple(exclude or ()), skip_errors)
    documents = kakite.read(*inputs.paths(corpora), author=author, reading=reading)
    others = kakite.read(*inputs.paths(background), reading=reading)
    inputs.keep_apart(output, path, *documents.sources, *others.sources)
    with kakite.open(path, jobs=jobs) as index, printer(format, output) as out:
        added = index.add(documents, background=others, refit=not no_refit, dry_run=dry_run)
        summary.show(out, added, f"Added to {path}", dry_run)
        if not dry_run:
            summary.background(out, index)
