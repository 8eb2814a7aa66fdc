"""Parameter files: read, checked and turned into a plan."""
