"""Parses that one service fetches from the cache, for itself and those that run after it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reqgraph.services.statement import parts

if TYPE_CHECKING:
    from reqgraph.services.cache import Cache

_known: dict[str, parts.Statement] = {}  # a parse depends on its text alone, so any project's do


def parse(text: str) -> parts.Statement:
    """The parts of the first binding sentence; empty for text that is not English."""
    return _known.get(text) or parts.parse(text)


def parse_ahead(texts: Sequence[str], cache: "Cache") -> None:
    statements = cache.each("statements", parts.parse, texts)
    _known.clear()
    _known.update(zip(texts, statements, strict=True))
