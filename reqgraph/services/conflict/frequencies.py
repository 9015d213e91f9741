"""How often something happens, in hertz, so that "every 6 hours" meets "once a week"."""

from math import inf

from reqgraph.services.conflict.lexicon import LISTS
from reqgraph.services.statement.quantities import UNITS, Quantity, quantities
from reqgraph.services.statement.words import PREPOSITION, START, any_of, key, rx

ADVERBS: dict[str, str] = LISTS["periods"]
COUNTS = {"once": 1, "twice": 2}
_COUNT = r"once|twice|[\w.]++ times"
_SPAN = rf"(?:[\w.,]++ )?{any_of(name for name, (base, _) in UNITS.items() if base == 's')}"
# An adverb ends its phrase: "a monthly statement" is a thing, and "the daily limit" no frequency.
_ENDS = rf"(?= ?(?:[.,;)]|$)| (?:{PREPOSITION}|and\b|or\b|when\b|if\b|while\b))"
FREQUENCY = rx(
    rf"{START}(?:(?P<least>at least|no less than) |(?P<most>at most|no more than|up to) "
    r"|(?P<over>more than) )?"
    rf"(?:(?:(?P<count>{_COUNT}) (?:an?|per|each|every)|every|each) (?P<span>{_SPAN})"
    rf"|(?:(?P<times>{_COUNT}) )?(?P<adverb>{any_of(ADVERBS)})){_ENDS}"
)


def with_frequencies(text: str, found: tuple[Quantity, ...]) -> list[Quantity]:
    """`found`, with each frequency in place of the quantities that it is written with."""
    result = list(map(_in_hertz, found))
    for match in FREQUENCY.finditer(text):
        words, count = match[0], (match["count"] or match["times"] or "once").lower()
        span = match["span"] or ADVERBS[key(match["adverb"])]
        times = COUNTS.get(count) or _figure(count)
        seconds = _figure(span if len(span.split()) > 1 else f"1 {span}")
        # In "100 files every day" the period is part of a unit.
        if times and seconds and not any(words in q.words != words for q in found):
            rate = _rate(times, seconds)
            low = -inf if match["most"] else rate
            high = inf if match["least"] or match["over"] else rate
            result = [q for q in result if q.words not in words]
            result.append(Quantity(words, low, high, "Hz"))
    return result


def _in_hertz(quantity: Quantity) -> Quantity:
    counted, _, period = quantity.unit.partition("/")
    if counted != "time" or period not in UNITS:
        return quantity
    low, high = (_rate(times, UNITS[period][1]) for times in (quantity.low, quantity.high))
    return Quantity(quantity.words, low, high, "Hz")


def _rate(times: float, seconds: float) -> float:
    return float(f"{times / seconds:.12g}")  # so that twice a day equals every 12 hours


def _figure(words: str) -> float:
    return next((max(q.low, 0) for q in quantities(words) if q.low == q.high), 0)
