"""Files, downloads, delimited text and the reader of each format."""
