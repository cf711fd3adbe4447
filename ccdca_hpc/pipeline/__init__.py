"""The commands as functions: stages, run as tasks, from an input to a folder of results."""
