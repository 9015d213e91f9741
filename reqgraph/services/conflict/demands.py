"""What each binding sentence demands, as sets of terms that can be compared."""

from collections.abc import Iterable
from typing import NamedTuple

from reqgraph.services.conflict.frequencies import with_frequencies
from reqgraph.services.conflict.lexicon import (
    GENERIC,
    LEAVING,
    WRAPPERS,
    Terms,
    spellings,
    term,
    terms,
)
from reqgraph.services.conflict.limits import Limit
from reqgraph.services.statement import Condition, Statement
from reqgraph.services.statement.parts import NEGATION, NEVER, PURPOSE, Reading, read
from reqgraph.services.statement.quantities import quantities
from reqgraph.services.statement.sentences import LONGEST, MODAL, STORY, sentences
from reqgraph.services.statement.words import PARTICIPLE, PREPOSITION, rx


class Demand(NamedTuple):
    sentence: str
    words: dict[str, str]  # every term, as it was written
    occasion: Terms  # the conditions
    matter: Terms  # all but the conditions and the limits
    verb: str
    outcome: Terms  # the verb, and the state that it leaves
    actor: Terms
    party: Terms  # who gets to act: the beneficiary, or else the actor
    target: tuple[str, ...]  # the first noun phrase of the object
    route: tuple[Terms, Terms]  # from and to
    limits: tuple[Limit, ...]
    only: str  # those to whom it is reserved
    negated: bool
    optional: bool  # something that can be done, not something that always is
    timed: bool
    excepted: bool


SENTENCES = 30  # read of one text, since two texts are compared sentence by sentence
ABILITY = rx(
    r"\b(?:able to|capable of|(?:cap)?ability|option|possible|means to|allowed|permitted)\b"
)
# A request that is not described may be a different one each time.
ASKED = rx(
    r"(?:on|upon|when|if) (?:receipt of (?:an? )?\w++(?=,| the)"
    r"|(?:an? |user )?(?:command|request|demand)(?:ed)?\b)"
)
EXCEPTION = rx(
    r"\b(?:unless|except\w*|other than|(?:anyone|all|anything) but|normally|by default|otherwise"
    r"|not apply|apart from)\b"
)
NOBODY_BUT = rx(r"\b(?:no one|nobody) (?:except|but|other than)\b")
ONLY = rx(
    r"\b(?:only (?:be \w+ )?by|(?:restricted|reserved) (?:to|for)|"
    r"(?<!not\s)(?<!-)only(?: allow| permit| let)?) (?P<who>.+)"
)
PHRASE_END = rx(
    rf"[,;:(]|\s(?:{PREPOSITION}|(?:that|which|who|shall|must|may|can|should|is|are)\b)"
)
STATE = rx(r"\b(?:be|remain|stay) ([\w-]++(?: (?:un)?\w+ed\b)?)")
BEING = ("", "be", "remain", "stay")
PARTICLE = rx(
    r"\b(turn|switch) (?!on\b|off\b)((?:[\w-]++ ){0,3}?[\w-]++) (on|off)"
    rf"(?=[.,;]|$| (?:when|if|while|and)\b| {PREPOSITION})"
)
FROM, TO = (rx(rf"\b{word} (?:the |an? )?(\w++)") for word in ("from", "to"))
PRESENT_PASSIVE = rx(rf"^[^,]*?\b(?:is|are) (?P<no>not |never )?(?P<verb>{PARTICIPLE})")
DENIAL = rx(rf"{NEGATION.pattern}|\bno\b")
FRONTED = rx(PREPOSITION)
TURNING = rx(r"before|prior|until|unless|except")
OWN_NEGATION = rx(r"not|never|cannot")
# "Letters over 100 g" and "8-bit samples" pick things out; they set no limit.
PICKING = rx(r"over|under|above|below|(?!more|fewer)\w+er than|exceeding")
ATTRIBUTE = rx(r"\d+-[a-z]")


def demands(text: str) -> list[Demand]:
    """One for each sentence that binds, or else one for the first sentence."""
    text = NOBODY_BUT.sub("only", text)
    whole = [sentence[:LONGEST] for _, sentence in sentences(text)]
    binding = [s for s in whole if MODAL.search(s) or STORY.match(s)] or whole[:1] or [text]
    excepted = bool(EXCEPTION.search(text))
    return [_demand(sentence, excepted) for sentence in binding[:SENTENCES]]


def _phrase(words: str) -> str:
    return PHRASE_END.split(words, 1)[0]


def _occasion(conditions: list[Condition]) -> dict[str, str]:
    found = {}
    for _, keyword, text in conditions:
        if turning := TURNING.match(keyword):
            found[term(turning[0])] = keyword
        for limit in map(Limit.of, quantities(text)):
            found[limit.value], text = limit.words, text.replace(limit.words, " ")
        if denial := DENIAL.search(text):
            found["not"] = denial[0]
        found |= spellings(text)
    return found


def _is_delay(condition: Condition, said: Statement) -> bool:
    """A delay, as in "after 15 minutes", is a value of the response, not another trigger."""
    after = condition.keyword.lower() == "after"
    return after and any(condition.text.startswith(q.words) for q in said.quantities)


def _picks(limit: Limit, reading: Reading) -> bool:
    said = reading.statement
    subject = said.object if reading.passive else said.actor
    if limit.words in subject or f"{limit.words} before" in reading.sentence:
        return True
    before, found, _ = said.object.partition(limit.words)
    governed = said.action in BEING or term(said.action) in LEAVING or not terms(before)
    return bool(found and (ATTRIBUTE.match(found) or (PICKING.match(found) and not governed)))


def _limits(reading: Reading, rest: str) -> tuple[list[Limit], dict[str, str], str, bool]:
    """The limits, the figures that pick things out, the other words, and whether it is a ban."""
    negated, limits, picked = reading.statement.negated, [], {}
    for limit in map(Limit.of, with_frequencies(rest, reading.statement.quantities)):
        if limit.words not in rest:
            continue
        rest = rest.replace(limit.words, " ", 1)
        if OWN_NEGATION.match(limit.words):
            negated = False
        elif _picks(limit, reading):
            picked[limit.value] = limit.words
            continue
        elif negated and limit.one_sided:
            negated, limit, rest = False, limit.denied(), NEGATION.sub(" ", rest, 1)
        limits.append(limit)
    return limits, picked, rest, negated


def _demand(sentence: str, excepted: bool) -> Demand:
    rest = PARTICLE.sub(r"\1 \3 \2", sentence)
    reading = read(rest)
    said = reading.statement
    conditions = [c for c in said.conditions if not _is_delay(c, said)]
    rest = NEVER.sub("never", rest)
    for condition in conditions:
        rest = rest.replace(condition.text, " ", 1).replace(condition.keyword + " ", " ", 1)
    limits, picked, rest, negated = _limits(reading, PURPOSE.split(rest, 1)[0])
    only = ONLY.search(rest)
    reserved = _phrase(only["who"]) if only else ""
    if not said.modal and (passive := PRESENT_PASSIVE.search(rest)):
        said, negated = said._replace(action=passive["verb"]), bool(passive["no"])
    verb = term(said.action or "be")
    able = said.modality == "permission" or bool(ABILITY.search(rest))
    state = STATE.search(rest)
    if state and not (reading.passive or said.action in BEING) and f"to {state[0]}" in rest:
        state = None  # "add items to be estimated" leaves nothing estimated
    able |= bool(said.beneficiary and not (STORY.match(sentence) and (state or limits)))
    unmeant = terms(said.actor) & GENERIC
    if able or negated:
        unmeant |= WRAPPERS - terms(f"{said.actor} {said.action} {said.object} {said.beneficiary}")
    matter = {t: word for t, word in spellings(rest).items() if t not in unmeant} | picked
    outcome = {verb, *terms(state[1] if state else ""), *list(matter)[-1:] * (verb in LEAVING)}
    if len(NEGATION.findall(rest)) > negated:
        matter["not"] = "not"
    occasion = _occasion(conditions)
    return Demand(
        sentence=sentence,
        words=matter | occasion,
        occasion=frozenset(occasion),
        matter=frozenset(matter),
        verb=verb,
        outcome=frozenset(outcome),
        actor=terms(said.actor) - unmeant,
        party=terms(said.beneficiary or said.actor) - unmeant,
        target=tuple(spellings(_phrase(" " + said.object))),
        route=(terms(" ".join(FROM.findall(rest))), terms(" ".join(TO.findall(rest)))),
        limits=tuple(limits),
        only="" if term(reserved.partition(" ")[0]) == verb else reserved,
        negated=negated,
        optional=able or bool(ASKED.match(sentence)) or not (said.modal or state or limits),
        timed=bool(conditions or state or FRONTED.match(sentence)),
        excepted=excepted,
    )


def differences(one: Demand, other: Demand) -> tuple[Terms, Terms]:
    """The matter that only each has, less an actor whom the other leaves unsaid."""

    def own(first: Demand, second: Demand) -> Terms:
        unsaid = not second.actor or (first.actor != first.party and second.actor == second.party)
        return first.matter - second.matter - (first.actor if unsaid else frozenset())

    return own(one, other), own(other, one)


def swapped(one: Demand, other: Demand) -> bool:
    """Whether the same words play each other's parts, as in "from A to B" and "from B to A"."""

    def crossed(first: Iterable[str], second: Iterable[str]) -> bool:
        ours, theirs = set(first), set(second)
        return bool((ours - theirs) & other.matter and (theirs - ours) & one.matter)

    (origin, end), (other_origin, other_end) = one.route, other.route
    turned = (origin - end) & (other_end - other_origin) and (end - origin) & other_origin
    return bool(turned) or crossed(one.party, other.party) or crossed(one.target, other.target)
