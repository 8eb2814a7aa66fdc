"""The gene network, its edges and its match to a matrix."""
