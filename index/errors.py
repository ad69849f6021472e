"""The errors that users see. Each says what happened, where, and what to do."""

import importlib
from types import ModuleType


class Error(Exception):
    """Bad usage or bad input; nothing was changed."""


class StorageError(Error):
    """The index is damaged, locked or out of space: the request itself was fine."""


def require(module: str, extra: str) -> ModuleType:
    """Import a module that needs an optional extra, and name the extra if it is missing."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise Error(
            f"this needs the '{extra}' extra ({error.name} is not installed). "
            f'In Kakite\'s folder, run: python -m pip install ".[{extra}]"'
        ) from error
