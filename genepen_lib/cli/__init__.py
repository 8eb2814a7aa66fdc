"""The genepen command."""
