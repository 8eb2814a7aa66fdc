"""The sentences of each notebook's findings and methods."""
