"""What the drawings share."""

import re
from collections import defaultdict
from collections.abc import Iterable
from html import escape

CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def xml(text: str) -> str:
    return escape(CONTROL.sub(" ", text))


def related_first(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """Every end once, in an order in which any stretch is worth drawing: each is followed by its
    neighbours, and the one with the most starts."""
    near = defaultdict(list)
    for first, second in pairs:
        near[first].append(second)
        near[second].append(first)
    order: dict[str, None] = {}
    for hub in sorted(near, key=lambda end: -len(near[end])):
        pending = [] if hub in order else [hub]
        order[hub] = None
        while pending:
            for end in near[pending.pop()]:
                if end not in order:
                    order[end] = None
                    pending.append(end)
    return list(order)
