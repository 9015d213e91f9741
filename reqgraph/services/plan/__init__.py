"""Ordering requirements into releases."""
