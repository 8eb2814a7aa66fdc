"""The classifiers of the MLDA paper."""
