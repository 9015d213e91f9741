"""The errors that reqgraph raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReqgraphError(Exception):
    """A request that cannot be met. The message names the place, the cause and the fix."""


class NotFoundError(ReqgraphError):
    """Nothing has the name or id that was given."""


class DecidedError(ReqgraphError):
    """The thing to decide on is no longer as the person saw it."""


class StoreError(ReqgraphError):
    """The store cannot be read or written, through no fault of the request."""


class MissingModelError(ReqgraphError):
    """The sentence encoder cannot be had. The message says how to supply it."""


def suggest(word: str, known: Iterable[str], *, listing: bool = True) -> str:
    """A sentence to end a message about an unknown `word` with."""
    names = {name.casefold(): name for name in sorted(known)}
    if close := get_close_matches(word.casefold(), names, n=1, cutoff=0.75):
        return f"Did you mean {names[close[0]]}?"
    return f"Choose from: {', '.join(names.values())}." if listing and names else ""
