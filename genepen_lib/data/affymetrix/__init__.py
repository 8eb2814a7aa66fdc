"""Raw Affymetrix arrays: their CEL and CDF files, and RMA."""
