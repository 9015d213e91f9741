"""The dependency structure matrix, in which a row depends on its marked columns."""
