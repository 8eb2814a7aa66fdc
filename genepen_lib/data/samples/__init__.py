"""The samples' traits, batches, copies and failures."""
