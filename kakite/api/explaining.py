"""Why, where and how near: explanations, rolling attribution and maps."""

from kakite.api.handle import Handle


class Explaining(Handle):
    pass
