"""Importing files, and the versions of their sources."""
