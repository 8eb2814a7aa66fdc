"""Parameter files, notebook execution, HTML and the run folder."""
