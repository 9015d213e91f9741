"""Proposals of the code that implements or verifies each requirement."""
