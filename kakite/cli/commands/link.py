"""`kakite link`."""

import dataclasses
from typing import Annotated

from typer import Option

import kakite
from kakite.cli import inputs, options
from kakite.cli.output import note, printer


def command(
    path: options.IndexPath,
    false_match_rate: Annotated[
        float,
        Option("--false-match-rate", metavar="P", help="The share of the list that may be wrong."),
    ] = 0.1,
    jobs: options.Jobs = None,
    format: options.OutputFormat = None,
    output: options.Output = None,
) -> None:
    """List pairs of candidates who seem to be one person.

    A pair is a lead, not proof. A high `shared` means that they have the same text.

    \b
    Example:
      kakite link chat.kakite --format csv -o pairs.csv
    """
    inputs.keep_apart(output, path)
    with kakite.open(path, jobs=jobs) as index, printer(format, output) as out:
        links = index.link(false_match_rate=false_match_rate)
        out.rows(map(dataclasses.asdict, links), [f.name for f in dataclasses.fields(kakite.Link)])
    note(
        f"Pairs: {len(links):,}. Chance alone would give about {false_match_rate * len(links):.1f}."
        if links
        else "No pair stands out. That does not show that all are different people."
    )
