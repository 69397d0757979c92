"""The explanation methods, one a file, each with its formula."""
