"""From scores to probabilities and a verdict, learned from the index's own held-out text."""
