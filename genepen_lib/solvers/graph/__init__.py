"""Searches and inference on a network."""
