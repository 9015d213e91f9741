"""The rules by which two demands cannot both hold."""

from typing import NamedTuple

from reqgraph.services.conflict.demands import Demand, differences, swapped
from reqgraph.services.conflict.lexicon import (
    LIFETIME,
    OFFERING,
    POLICIES,
    SETTING,
    Terms,
    family,
    opposed,
    terms,
)
from reqgraph.services.statement.parts import PURPOSE, main_modal
from reqgraph.services.statement.words import rx

EXTRA_TERMS = 3  # a sentence with more terms of its own is mostly about something else
QUOTED_WORDS, SUBJECT_WORDS = 14, 3
NO_USER = rx(r"no (?:users?|one|person) (?:shall|may|can|must|should|is)\b")  # bars every role


class Finding(NamedTuple):
    """The rule's name, and the words of each side."""

    rule: str
    first: str
    second: str


def clash(one: Demand, other: Demand) -> Finding | None:
    left, right = differences(one, other)
    if max(len(left), len(right)) > EXTRA_TERMS or not one.matter & other.matter:
        return None
    if swapped(one, other):
        return None
    for rule in (_polarity, _opposite, _reserved, _limits, _extremes, _value):
        if found := rule(one, other, left, right):
            return found
        if found := rule(other, one, right, left):
            return Finding(found.rule, found.second, found.first)
    return None


def _covers(general: Demand, special: Demand) -> bool:
    """Whether `general` applies on every occasion that `special` does."""
    if general.excepted and not special.excepted:
        return False
    return general.occasion == special.occasion or not general.occasion


def _values(demand: Demand) -> set[str]:
    return {limit.value for limit in demand.limits}


def _alike(one: Demand, other: Demand) -> bool:
    """Two plain obligations for the same occasion."""
    plain = not (one.negated or other.negated or one.optional or other.optional)
    return plain and one.occasion == other.occasion and one.excepted == other.excepted


def _response(demand: Demand) -> str:
    """Of a long sentence, the words around the modal."""
    sentence = PURPOSE.split(demand.sentence, 1)[0].rstrip("., ")
    words, modal = sentence.split(), main_modal(sentence)
    at = len(sentence[: modal.start()].split()) - SUBJECT_WORDS if modal else 0
    at = max(min(at, len(words) - QUOTED_WORDS), 0)
    return quoted(["…"] * (at > 0) + words[at:])


def quoted(words: list[str]) -> str:
    return f'"{" ".join(words[:QUOTED_WORDS])}{" …" * (len(words) > QUOTED_WORDS)}"'


def _polarity(ban: Demand, other: Demand, banned: Terms, extra: Terms) -> Finding | None:
    if other.optional and other.party and NO_USER.match(ban.sentence):
        banned -= ban.party
    if not ban.negated or other.negated or banned or not _covers(ban, other):
        return None
    if ban.only or (other.excepted and extra) or not _values(ban) <= _values(other):
        return None
    # What people may not do, the product may still have to.
    if ban.party and (ban.optional or "user" in ban.party) and not (other.party or other.optional):
        return None
    # A ban on storing passwords does not reach password hashes, nor a report of the storing.
    if extra and (ban.verb != other.verb or ban.target[-1:] != other.target[-1:] or "not" in extra):
        return None
    exact = not extra and ban.occasion == other.occasion
    return Finding(
        "opposite polarity" if exact else "a case of a ban", *map(_response, (ban, other))
    )


def _opposite(one: Demand, other: Demand, left: Terms, right: Terms) -> Finding | None:
    if len(left) != 1 or len(right) != 1 or not _alike(one, other):
        return None
    [first], [second] = left, right
    if first not in one.outcome or second not in other.outcome or not opposed(first, second):
        return None
    if _values(one) != _values(other) or not (one.timed or left | right in POLICIES):
        return None
    return Finding("opposite outcomes", _response(one), _response(other))


def _reserved(one: Demand, other: Demand, left: Terms, right: Terms) -> Finding | None:
    few = terms(one.only)
    if not few or one.negated or other.negated or not _covers(one, other):
        return None
    if not (one.matter - few) & other.matter:
        return None
    if few & set(one.target) and not few & one.party:
        rivals = frozenset(other.target)
    else:
        rivals, right = other.party, right | (other.party - one.matter)
    if not right or not left <= few or not right <= rivals or few <= rivals:
        return None
    if {"or", "and"} & set(one.only.split()) and rivals & few:
        return None
    return Finding("clashing permissions", f'"only {one.only}"', _response(other))


def _limits(one: Demand, other: Demand, left: Terms, right: Terms) -> Finding | None:
    """Limits that differ in two places, as in 80% in 20 s and 99% in 2 min, are two targets."""
    if one.negated or other.negated or not _covers(one, other):
        return None
    if left <= LIFETIME and right <= LIFETIME:
        left = right = frozenset()
    if other.verb in OFFERING and one.verb != other.verb:
        left, right = left - {one.verb}, right - other.actor
    if left:
        return None
    ours = [limit for limit in one.limits if limit.value not in _values(other)]
    theirs = [limit for limit in other.limits if limit.value not in _values(one)]
    if len(ours) != 1 or len(theirs) != 1 or not ours[0].misses(theirs[0]):
        return None
    exact = not (ours[0].one_sided or theirs[0].one_sided)
    added = "also" in f"{one.sentence} {other.sentence}".split()
    if exact and (not _alike(one, other) or one.verb in OFFERING or added):
        return None
    if right - OFFERING and one.verb != other.verb:
        return None
    sides = ours[0].beside(theirs[0]), theirs[0].beside(ours[0])
    return Finding("different values" if exact else "ranges do not meet", *sides)


def _extremes(one: Demand, other: Demand, left: Terms, right: Terms) -> Finding | None:
    if left != {"maximum"} or right != {"minimum"} or not _alike(one, other):
        return None
    match one.limits, other.limits:
        case [most], [least] if most.misses(least) and most.high <= least.low:
            return Finding(
                "ranges do not meet",
                f"a maximum of {most.beside(least)}",
                f"a minimum of {least.beside(most)}",
            )
    return None


def _value(one: Demand, other: Demand, left: Terms, right: Terms) -> Finding | None:
    if len(left) != 1 or len(right) != 1 or not _alike(one, other) or one.verb not in SETTING:
        return None
    [first], [second] = left, right
    if not family(first) or family(first) != family(second) or _values(one) != _values(other):
        return None
    if first in one.actor or (one.verb != "be" and first in one.target):
        return None
    return Finding("different values", f'"{one.words[first]}"', f'"{other.words[second]}"')
