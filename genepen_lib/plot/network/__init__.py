"""The drawing of a subnetwork, still and interactive."""
