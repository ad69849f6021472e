"""From files to a stored index: reading, tagging, features, the style model and storage."""
