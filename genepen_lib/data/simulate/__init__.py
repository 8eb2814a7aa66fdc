"""Simulated studies, networks and annotations."""
