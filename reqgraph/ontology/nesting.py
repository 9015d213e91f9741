"""How deep Turtle or JSON nests. Oxigraph's parsers overflow their stack on too much of it."""

import re
from itertools import accumulate

NESTING = 100
# Passes over what may hold a bracket in Turtle or JSON, and captures the next real one.
BRACKET = re.compile(
    rb"""(?sx) (?: [^][(){}"'<\#\\]++ | << | <[^>]*+ | \#[^\r\n]*+ | \\.?
    | "{3} (?:[^"\\]++|\\.|"(?!""))*+ (?:"{3})? | "(?:[^"\\]++|\\.)*+"?
    | '{3} (?:[^'\\]++|\\.|'(?!''))*+ (?:'{3})? | '(?:[^'\\]++|\\.)*+'? )*+ (.?)"""
)
DEPTHS = {bytes([b]): 1 for b in b"[({"} | {bytes([b]): -1 for b in b"])}"} | {b"": 0}


def too_deep(data: bytes) -> bool:
    return max(accumulate(map(DEPTHS.__getitem__, BRACKET.findall(data)))) > NESTING
