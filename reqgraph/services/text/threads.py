"""How numerical work uses the processor's cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import numpy  # noqa: F401  (it loads the BLAS that is to be limited)
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def calm_blas() -> Iterator[None]:
    """BLAS's threads spin while they wait for each other. Inside threads of ours that halves the
    speed, and on a busy machine a run of small products takes ten times as long."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


def side_by_side(
    work: Callable[[Item], Result], items: Sequence[Item], most: int = 4
) -> list[Result]:
    """For work that NumPy, SciPy or the encoder does. `most` threads bound the memory in use."""
    with calm_blas():
        if len(items) < 2:
            return [*map(work, items)]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, most)) as pool:
            return [*pool.map(work, items)]


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
