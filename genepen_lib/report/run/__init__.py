"""Carry out a plan into a run folder."""
