"""`kakite rename`."""

from typing import Annotated

from typer import Argument, Option

import kakite
from kakite.cli import options
from kakite.cli.output import note, safe


def command(
    path: options.IndexPath,
    old: Annotated[str, Argument(metavar="OLD", help="The author's present name.")],
    new: Annotated[str, Argument(metavar="NEW", help="Their new name.")],
    merge: Annotated[
        bool, Option("--merge", help="If NEW exists, make the two one author.")
    ] = False,
) -> None:
    """Rename an author, or merge two.

    \b
    Example:
      kakite rename novelists.kakite 芥川竜之介 芥川龍之介 --merge
    """
    with kakite.open(path) as index:
        index.rename(old, new, merge=merge)
    note(safe(f"{old} is now {new}."))
