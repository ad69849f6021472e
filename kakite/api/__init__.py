"""The Python API, which the command line and the web page call too."""
