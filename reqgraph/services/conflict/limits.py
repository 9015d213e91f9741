"""Quantities as limits that may or may not be met together."""

from math import inf, isinf
from typing import NamedTuple

from reqgraph.services.statement import Quantity
from reqgraph.services.statement.words import rx

STRICT = rx(r"(?!.*equal)(?:\w+ than|under|below|over|above|exceed\w*|in excess|[<>](?!=))")


class Limit(NamedTuple):
    """A quantity that knows whether its bound itself is allowed."""

    words: str
    low: float
    high: float
    unit: str
    strict: bool

    @classmethod
    def of(cls, quantity: Quantity) -> "Limit":
        return cls(*quantity, bool(STRICT.match(quantity.words)))

    @property
    def one_sided(self) -> bool:
        return isinf(self.low) or isinf(self.high)

    @property
    def value(self) -> str:
        """The same text for the same range, whatever unit it was written in."""
        low, high = f"{self.low:,.10g}", f"{self.high:,.10g}"
        if isinf(self.low):
            span = f"{'under' if self.strict else 'at most'} {high}"
        elif isinf(self.high):
            span = f"{'over' if self.strict else 'at least'} {low}"
        else:
            span = low if low == high else f"{low} to {high}"
        return f"{span} {self.unit}".strip()

    def denied(self) -> "Limit":
        low, high = (self.high, inf) if isinf(self.low) else (-inf, self.low)
        return Limit(f"not … {self.words}", low, high, self.unit, not self.strict)

    def misses(self, other: "Limit") -> bool:
        strict = self.strict or other.strict
        gap = max(self.low - other.high, other.low - self.high)
        return self.unit == other.unit and (gap > 0 or (gap == 0 and strict))
