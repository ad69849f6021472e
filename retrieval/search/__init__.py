"""From a text to an answer: shortlist, scores, fusion and verdict."""
