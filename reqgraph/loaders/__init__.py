"""Readers of users' files: a path in, a Batch out."""
