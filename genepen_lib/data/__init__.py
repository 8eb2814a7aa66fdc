"""Studies, networks, their readers and their simulation."""
