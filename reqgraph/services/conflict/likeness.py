"""The rules by which two wordings are one requirement."""

from reqgraph.services.conflict.clashes import Finding, quoted
from reqgraph.services.conflict.demands import Demand, differences, swapped
from reqgraph.services.conflict.items import Item
from reqgraph.services.conflict.lexicon import TOKEN, Terms, opposed, terms
from reqgraph.services.statement.sentences import STORY

# A pair's cosine plus its lead over the next best match. A template's rows all resemble each other,
# so none has a lead. The best of .7 to .85 on WorldVista and UAV.
STANDING = 0.75
# From this standing and length, two texts look copied, so what differs may be a slip or a clash.
TWINS, TWIN_WORDS = 0.9, 12
BRIDGED = 2  # shared words between two that differ, which are quoted with them


def likeness(one: Item, other: Item, cosine: float, rival: float) -> Finding | None:
    same = _same(one, other)
    stands_out = cosine > rival and 2 * cosine - rival >= STANDING
    if not (same or stands_out) or one.parent != other.parent or _siblings(one, other):
        return None
    if _other_role(one.demands[0], other.demands[0]):
        return None
    apart = not same and _apart(one.demands[0], other.demands[0])
    short = min(len(one.text.split()), len(other.text.split())) < TWIN_WORDS
    if apart and (short or 2 * cosine - rival < TWINS):
        return None
    longer = one.terms < other.terms or other.terms < one.terms
    rule = "same meaning" if same else "one says more" if longer else "reworded"
    rule = "alike but for these words" if apart else rule
    by_terms = not same and one.terms != other.terms
    return Finding(rule, _own_words(one, other, by_terms), _own_words(other, one, by_terms))


def _replaced(one: Terms, other: Terms) -> bool:
    return bool(one - other and other - one)


def _siblings(one: Item, other: Item) -> bool:
    """Titles from one template, such as "Get speed" and "Set speed", were told apart on purpose."""
    if 2 * len(one.title & other.title) < max(min(len(one.title), len(other.title)), 1):
        return False
    named = (one.title ^ other.title) & (one.terms ^ other.terms)
    return _replaced(one.title, other.title) or bool(named)


def _other_role(one: Demand, other: Demand) -> bool:
    """A backlog repeats a story for each role on purpose."""
    stories = STORY.match(one.sentence) and STORY.match(other.sentence)
    return bool(stories) and _replaced(one.party, other.party)


def _own_words(one: Item, other: Item, by_terms: bool) -> str:
    """The phrases that the other lacks: by their terms, or else by their spelling."""
    theirs = set(TOKEN.findall(other.text.lower()))
    spans: list[tuple[int, int]] = []
    last = -BRIDGED - 2
    for at, word in enumerate(TOKEN.finditer(one.text)):
        if terms(word[0]) - other.terms if by_terms else word[0].lower() not in theirs:
            start = spans.pop()[0] if at - last <= BRIDGED + 1 else word.start()
            spans.append((start, word.end()))
            last = at
    phrases = {one.text[slice(*span)].lower(): one.text[slice(*span)] for span in spans}
    return quoted(" … ".join(phrases.values()).split()) if spans else "nothing more"


def _same(one: Item, other: Item) -> bool:
    if len(one.demands) != len(other.demands) or not all(map(_equal, one.demands, other.demands)):
        return False
    return one.remarks == other.remarks


def _equal(one: Demand, other: Demand) -> bool:
    def frame(demand: Demand) -> tuple[object, ...]:
        values = [limit.value for limit in demand.limits]
        return demand.occasion, demand.negated, "only" in demand.sentence.lower().split(), values

    if not one.matter & other.matter or any(differences(one, other)):
        return False
    return frame(one) == frame(other) and not (swapped(one, other) or _rejoined(one, other))


def _rejoined(one: Demand, other: Demand) -> bool:
    """One has "and" where the other has "or"."""
    ours, theirs = ({"and", "or"} & set(d.sentence.lower().split()) for d in (one, other))
    return bool(ours - theirs and theirs - ours)


def _apart(one: Demand, other: Demand) -> bool:
    """Another trigger, actor, object or ability, or a ban beside a duty."""
    left, right = differences(one, other)
    return bool(
        _replaced(one.occasion, other.occasion)
        or (left & one.party and right & other.party)
        or (left & set(one.target[-1:]) and right & set(other.target[-1:]))
        or (one.verb in left and other.verb in right and (one.optional or other.optional))
        or one.negated != other.negated
        or any(opposed(a, b) for a in left & one.outcome for b in right & other.outcome)
        or swapped(one, other)
        or "without" in left ^ right
        or (not (left or right) and _rejoined(one, other))
    )
