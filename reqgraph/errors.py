"""The one error that reqgraph raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReqgraphError(Exception):
    """A request that cannot be met. The message names the place, the cause and the fix."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence to end a message about an unknown `word` with."""
    names = sorted(known)
    close = get_close_matches(word, names, n=1, cutoff=0.75)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(names)}."
