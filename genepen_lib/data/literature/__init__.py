"""Abstracts, the genes that they mention, and tables of such evidence."""
