"""Calling the libraries of the `[train]` extra."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from reqgraph.errors import ReqgraphError


@contextmanager
def train_extra() -> Iterator[None]:
    """A missing library is an error that names the fix, and one that is there stays quiet."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except ImportError as error:
        raise ReqgraphError(
            f"This needs the training libraries ({error}). Run: pip install 'reqgraph[train]'"
        ) from error
