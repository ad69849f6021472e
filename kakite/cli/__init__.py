"""The command line."""

from kakite.cli.app import main

__all__ = ["main"]
