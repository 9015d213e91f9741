"""The prose of comments, and the requirement keys in it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reqgraph.loaders.code.languages import patterns

_PATTERN = patterns("comments.toml")
# The shortest usual licence header has three legal lines; an author's credit has one or two.
_LICENCE_LINES = 3
_LONGEST_KEY = 80


class Key(NamedTuple):
    text: str
    line: int
    marked: bool


def prose(comment: str) -> list[str]:
    """The comment's lines, without markers and rulers."""
    opening, closing, ruler = (_PATTERN[name].sub for name in ("opening", "closing", "ruler"))
    return [ruler(" ", opening("", closing("", line))).strip() for line in comment.split("\n")]


def without_licence(lines: list[str]) -> list[str]:
    """A header's lines, with its legal notice blanked and what it says of the code kept."""
    if not any(map(_PATTERN["notice"].search, lines)):
        return lines
    legal = [number for number, line in enumerate(lines) if _PATTERN["legal"].search(line)]
    if len(legal) < _LICENCE_LINES:
        return ["" if _PATTERN["notice"].search(line) else line for line in lines]
    end = [*lines, ""].index("", legal[-1])
    return [""] * end + lines[end:]


def keys(lines: list[str], first_line: int) -> Iterator[Key]:
    text = "\n".join(lines)
    marked = {at for marker in _PATTERN["marker"].finditer(text) for at in _listed(text, marker)}
    line, counted = first_line, 0
    for token in _PATTERN["token"].finditer(text):
        if token.start() in marked or (not token[0].isalpha() and _looks_like("key", token[0])):
            line += text.count("\n", counted, token.start())
            counted = token.start()
            yield Key(token[0], line, token.start() in marked)


def _listed(text: str, marker: re.Match[str]) -> Iterator[int]:
    """Where each key of the list after a marker starts."""
    gap = _PATTERN["lead"].match(text, marker.end())
    while gap and (token := _PATTERN["token"].match(text, gap.end())):
        if not (_looks_like("key", token[0]) or _looks_like("marked_key", token[0])):
            return
        yield token.start()
        gap = _PATTERN["separator"].match(text, token.end())


def _looks_like(shape: str, token: str) -> bool:
    return len(token) <= _LONGEST_KEY and bool(_PATTERN[shape].fullmatch(token))
