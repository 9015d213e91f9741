"""How long work tells a face how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the name of a step, the units done and the units in all."""


def silent(step: str, done: int, total: int) -> None:
    """Report nothing."""
