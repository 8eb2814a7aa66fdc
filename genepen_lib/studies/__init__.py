"""Resampling experiments that return tables."""
