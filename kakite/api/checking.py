"""Checking, repairing and exporting an index."""

from kakite.api.handle import Handle


class Checking(Handle):
    pass
