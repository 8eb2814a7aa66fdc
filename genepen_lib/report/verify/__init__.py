"""Check a stored run against its record and a rerun."""
