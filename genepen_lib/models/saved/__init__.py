"""The model file, and its use on new samples."""
