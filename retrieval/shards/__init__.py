"""An index in shards: one fit, and frozen stores that each hold some of the authors."""
