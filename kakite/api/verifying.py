"""Verification, and linked accounts."""

from kakite.api.handle import Handle


class Verifying(Handle):
    pass
