"""Analysers: from a text to its words and n-gram keys."""
