"""Figures, drawn from tables and graphs."""
