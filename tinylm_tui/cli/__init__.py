"""The command line: thin commands over the same core, each imported only when it is run."""
