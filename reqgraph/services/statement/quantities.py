"""Numbers with their bounds, in one base unit for each dimension."""

import re
import tomllib
from math import inf
from pathlib import Path
from typing import NamedTuple

from reqgraph.services.statement.words import START, any_of, by_phrase, key, rx
from reqgraph.services.text.terms import STOPWORDS


class Quantity(NamedTuple):
    """A closed range, infinite on an open side. `words` has any "not" that turned the bound."""

    words: str
    low: float
    high: float
    unit: str


TABLE = tomllib.loads(Path(__file__).with_name("units.toml").read_text("utf-8"))
SCALES: dict[str, float] = TABLE["scales"]
VALUES = {word: n for n, word in enumerate(TABLE["numbers"].split())} | {
    word: 20 + 10 * n for n, word in enumerate(TABLE["tens"].split())
}
BOUNDS, CURRENCIES = by_phrase(TABLE["bounds"]), by_phrase(TABLE["currencies"])
SPELT = {
    spelling: (base, size)
    for base, sizes in TABLE["units"].items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
} | {spelling: (code, 1) for spelling, code in CURRENCIES.items()}
UNITS = {key(s) + "s": unit for s, unit in SPELT.items() if len(s) > 1} | {
    key(s): unit for s, unit in SPELT.items()
}
LABELS = frozenset(TABLE["labels"].split())

_WORD = rf"(?:{'|'.join(VALUES)})\b"
_SCALE = rf"(?:{'|'.join(SCALES)})\b"
_DIGITS = r"(?:\d{1,3}(?:[,\s]\d{3}(?!\d)){1,5}|\d{1,18})(?:\.\d{1,18})?(?:e-?\d\d?)?(?![.:,]?\d)"
NUMBER = rx(
    rf"(?<![\w.:/^-])(?:(?P<sign>[$€£₹]|(?:EUR|USD|GBP)\b) ?)?"
    rf"(?P<number>(?:[-−+]?{_DIGITS}(?:k\b)?|{_WORD}|half an?\b|a(?= {_SCALE}))"
    rf"(?: {_SCALE}(?: (?:and )?{_WORD})?|(?<=ty)[-\s]{_WORD}){{0,6}})"
)
# Finding a figure first is several times faster than trying NUMBER at every character.
FIGURE = re.compile(r"[-−+$€£₹]?\d|[$€£₹]|[^\W\d]++")
FIRST = {*VALUES, "half", "a", "eur", "usd", "gbp"}
_UNIT = any_of(UNITS).replace(r"[\w-]", r"\w")  # "5 ms-10 ms" and "a 5-minute-old code"
UNIT = rx(rf"-? ?((?-i:{any_of(s for s in SPELT if '/' in s)})|{_UNIT})")
RANGE = rx(r"[-–](?=\d)| ?(?:to|and|[-–]) ")
RATE = rx(r"(?: ?/ ?| (?:per|an?|each|every) )([a-z]++)")
NOUNS = rx(r"[-\s]([a-z][a-z-]++)(?: ([a-z]++))?(?: ([a-z]++))?")
_BOUND = "|".join(re.escape(bound).replace("_", " ") for bound in BOUNDS)
BEFORE = rx(
    rf"(?:{START}(?P<no>(?:no|not|never|cannot) (?:(?:be|to|take|last|use|weigh|have) )?))?"
    rf"(?<![a-z])(?P<bound>between|from|±|\+/-|{_BOUND}) ?$"
)
AFTER = rx(r" (?:or (?:(more|greater|higher|longer|above)|less|fewer|lower|below)\b(?! than))|\+")
LIMIT = rx(r"\b(?:limit|cap|restrict)\b[^,.;]*\b(?:to|at) $")
TOLERANCE = rx(r" ?(?:±|\+/-) ?(\d{1,9}(?:\.\d{1,9})?)")


def _value(number: str) -> float:
    total = part = 0.0
    number = re.sub(r"(?<=\d)[,\s](?=\d)", "", number.replace("−", "-"))
    for word in re.split(r"_|(?<=y)-", key(number)):
        if word == "hundred":
            part = (part or 1) * 100
        elif word in SCALES:
            total, part = total + (part or 1) * SCALES[word], 0
        elif word.isalpha():
            part += 0.5 if word == "half" else VALUES.get(word, 0)
        else:
            part += float(word.removesuffix("k")) * (1000 if word.endswith("k") else 1)
    return total + part


def _counted(text: str, at: int, single: bool) -> tuple[str, int]:
    """The noun of "20 concurrent users", which is the first plural."""
    last = "", at
    if nouns := NOUNS.match(text, at):
        for n, noun in enumerate(word.lower() for word in nouns.groups() if word):
            if noun in STOPWORDS["english"] or (text[at] == "-" and noun in ("time", "way", "off")):
                break
            if noun.endswith("s") and not noun.endswith(("ss", "us")):
                singular = re.sub("ies$", "y", re.sub("(?<=ss|ch|sh)es$", "", noun))
                return re.sub("(?<!s)s$", "", singular), nouns.end(n + 1)
            if text[at] == "-" or noun in ("people", "children", "staff"):
                return noun, nouns.end(n + 1)
            if single:
                last = noun, nouns.end(n + 1)
    return last


def _unit(text: str, number: re.Match[str]) -> tuple[str, float, int]:
    """The base unit, how many of it the written unit is, and where the words end."""
    size, end = 1.0, number.end()
    if number["sign"]:
        unit = UNITS[key(number["sign"])][0]
    elif (found := UNIT.match(text, end)) and found[0] != "G":  # 5G is no mass
        unit, size = SPELT.get(found[1]) or UNITS[key(found[1])]
        end = found.end()
    else:
        unit, end = _counted(text, end, _value(number["number"]) == 1)
    if unit and (rate := RATE.match(text, end)):
        per, seconds = UNITS.get(key(rate[1]), ("", 1))
        # A daily limit is no flow: 5,000 EUR a day says nothing about a second or a month.
        if per == "s" and seconds <= 3600 and unit not in CURRENCIES:
            return "Hz" if unit == "time" else f"{unit}/s", size / seconds, rate.end()
        if per == "s":
            return f"{unit}/{key(rate[1])}", size, rate.end()
    return unit, size, end


def _in_base(value: float, unit: str) -> float:
    value = {"°F": (value - 32) / 1.8, "K": value - 273.15}.get(unit, value)
    return float(f"{value:.12g}")  # so that 0.3 s equals 300 ms


def _quantity(text: str, number: re.Match[str]) -> tuple[Quantity | None, int]:
    before = BEFORE.search(text, max(number.start() - 45, 0), number.start())
    bound = key(before["bound"]) if before else ""
    start = before.start() if before else number.start()
    unit, size, end = _unit(text, number)
    value = _value(number["number"])
    low = high = value * size
    link = RANGE.match(text, end)
    joined = link and ("and" not in link[0].lower() or bound == "between")
    if link and joined and (other := NUMBER.match(text[link.end() : link.end() + 80])):
        last, last_size, length = _unit(other.string, other)
        if unit in ("", last) or not last:
            low, high = low if unit else value * last_size, _value(other["number"]) * last_size
            low, high, unit, end = min(low, high), max(low, high), last or unit, link.end() + length
    elif margin := TOLERANCE.match(text, end):
        written, end = UNIT.match(text, margin.end()), margin.end()
        last, last_size = UNITS.get(key(written[1]), (unit, size)) if written else (unit, size)
        if not unit:
            unit, low = last, value * last_size
        spread = float(margin[1]) * (abs(low) / 100 if last == "%" != unit else last_size)
        low, high, end = low - spread, low + spread, written.end() if written else end
    if bound in ("±", "+/-"):
        low, high = -abs(high), abs(high)
    elif before and BOUNDS.get(bound) in ("low", "high"):
        # Faster is more speed, but less time.
        turned = bool(before["no"]) != (unit == "s" and bound in ("faster_than", "slower_than"))
        low, high = (low, inf) if (BOUNDS[bound] == "low") != turned else (-inf, high)
    elif after := AFTER.match(text, end):
        low, high = (low, inf) if after[1] or after[0] == "+" else (-inf, high)
        end = after.end()
    elif unit and low == high and LIMIT.search(text, max(start - 80, 0), start):
        low = -inf
    elif low == high and bound not in BOUNDS:
        start = number.start()
        earlier = text[max(start - 30, 0) : start].split()[-1:] or [""]
        named = earlier[0].lower() in LABELS or earlier[0].istitle()
        if not unit or (named and unit not in TABLE["units"] and start > len(earlier[0]) + 1):
            return None, end
    base = "°C" if unit in ("°F", "K") else unit
    return Quantity(text[start:end], _in_base(low, unit), _in_base(high, unit), base), end


def quantities(text: str) -> tuple[Quantity, ...]:
    """A number with neither a unit nor a bound ("TLS 1.3") is a name, and is left out."""
    found, end = [], 0
    for figure in FIGURE.finditer(text):
        word = figure[0]
        if figure.start() < end or (word.isalpha() and word.lower() not in FIRST):
            continue
        if number := NUMBER.match(text, figure.start()):
            quantity, end = _quantity(text, number)
            if quantity:
                found.append(quantity)
    return tuple(found)
