"""`kakite info`."""

import dataclasses

import kakite
from kakite.cli import inputs, options
from kakite.cli.output import Format, printer


def command(
    path: options.IndexPath,
    format: options.OutputFormat = None,
    output: options.Output = None,
) -> None:
    """Show an index's size and settings.

    \b
    Example:
      kakite info novelists.kakite --format json
    """
    inputs.keep_apart(output, path)
    with kakite.open(path) as index, printer(format, output) as out:
        row = dataclasses.asdict(index.info())
        reading = dataclasses.asdict(index.reading)
        row |= {name: value for name, value in reading.items() if value not in (None, (), False)}
        if out.format is Format.table:
            out.fields(row)
        else:
            out.rows([row])
