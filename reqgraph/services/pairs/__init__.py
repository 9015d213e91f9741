"""The papers' trained methods for dependencies: stacking and bert."""
