"""Gene identifiers, probes and gene sets."""
