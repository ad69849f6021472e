"""One module for each command, under its name. Its `command` parses, calls the API and prints."""
