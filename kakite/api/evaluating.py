"""How well the methods do."""

from kakite.api.handle import Handle


class Evaluating(Handle):
    pass
