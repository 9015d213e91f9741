"""Quantities as limits that may or may not be met together."""

from math import inf, isinf
from typing import NamedTuple

from reqgraph.services.conflict.lexicon import LISTS
from reqgraph.services.statement import Quantity
from reqgraph.services.statement.quantities import SPELT, UNITS
from reqgraph.services.statement.words import rx

STRICT = rx(r"(?!.*equal)(?:\w+ than|under|below|over|above|exceed\w*|in excess|[<>](?!=))")
SHOWN: dict[str, list[str]] = LISTS["shown"]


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
        return self._range(f"{self.low:,.10g}", f"{self.high:,.10g}", self.unit)

    def beside(self, other: "Limit") -> str:
        """The words, and the range in a unit that suits both limits."""
        ends = [abs(end) for limit in (self, other) for end in limit[1:3] if not isinf(end)]
        if self.unit == "Hz" and min(ends) > 0 and max(ends) <= 1:
            unit, size = _suiting("s", 1 / max(ends))
            low, high = (f"every {1 / (end * size or inf):,.6g}" for end in self[1:3])
            if self.strict:
                return f'"{self.words}"'
        else:
            unit, size = _suiting(self.unit, min(ends))
            low, high = (f"{end / size:,.10g}" for end in self[1:3])
        shown = self._range(low, high, unit)
        return f'"{self.words}"' + f" ({shown})" * (shown != self.words)

    def _range(self, low: str, high: str, unit: str) -> str:
        if isinf(self.low):
            span = f"{'under' if self.strict else 'at most'} {high}"
        elif isinf(self.high):
            span = f"{'over' if self.strict else 'at least'} {low}"
        else:
            span = low if low == high else f"{low} to {high}"
        return f"{span} {unit}".strip()

    def denied(self) -> "Limit":
        low, high = (self.high, inf) if isinf(self.low) else (-inf, self.low)
        return Limit(f"not … {self.words}", low, high, self.unit, not self.strict)

    def misses(self, other: "Limit") -> bool:
        strict = self.strict or other.strict
        gap = max(self.low - other.high, other.low - self.high)
        return self.unit == other.unit and (gap > 0 or (gap == 0 and strict))


def _suiting(base: str, figure: float) -> tuple[str, float]:
    """The largest unit of which `figure` is two or more, and its size."""
    sizes = {name: (SPELT.get(name) or UNITS.get(name, ("", 1)))[1] for name in SHOWN.get(base, ())}
    return [(base, 1.0), *(unit for unit in sizes.items() if figure >= 2 * unit[1])][-1]
