"""The index on disk: whole changes or none, and damage reported rather than answered from."""
