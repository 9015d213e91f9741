"""Keeping Python's cycle collector out of the way of work that makes millions of records."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

THRESHOLD = 200_000  # at the default of 700, collecting took half the time of a large import


@contextmanager
def bulk() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(THRESHOLD)
    try:
        yield
    finally:
        if before[0] != THRESHOLD:  # else another thread's bulk work will put it back
            gc.set_threshold(*before)
