"""One module for each command. They import the pipeline only when run, so that --help is quick."""
