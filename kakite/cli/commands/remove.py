"""`kakite remove`."""

from typing import Annotated

from typer import Argument, Option

import kakite
from kakite.cli import inputs, options
from kakite.cli.output import counted, note


def command(
    path: options.IndexPath,
    authors: Annotated[
        list[str] | None, Argument(metavar="AUTHOR...", help="@FILE lists one name a line.")
    ] = None,
    documents: Annotated[
        list[str] | None,
        Option(
            "--document",
            metavar="ID...",
            help="Remove documents instead, by the ids that `kakite list --documents` shows.",
        ),
    ] = None,
) -> None:
    """Remove authors or documents.

    Traces of their text stay in the index's files until `kakite refit`.

    \b
    Example:
      kakite remove novelists.kakite 太宰治
      kakite remove chat.kakite --document 1041 1042
    """
    given = inputs.names([*(documents or ()), *(authors or ())])
    if not given:
        raise kakite.Error("name the authors to remove, or documents with --document.")
    with kakite.open(path) as index:
        before = index.info()
        if documents:
            index.remove(documents=given)
        else:
            index.remove(*given)
        after = index.info()
    gone = before.candidates + before.background - after.candidates - after.background
    note(
        f"Removed {counted(gone, 'author')} and "
        f"{counted(before.documents - after.documents, 'document')}. "
        "To erase the last traces from the index's files, run `kakite refit`."
    )
