"""The claims of the two papers, each beside our measurement."""
