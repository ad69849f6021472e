"""From analysed text to numbers: the vocabulary, profiles, and the model fitted on a sample."""
