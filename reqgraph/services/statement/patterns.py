"""The EARS pattern of a requirement, whether it conforms, and a safe rewording."""

import re
from typing import NamedTuple

from reqgraph.services.statement.conditions import FAILURE, THEN, Condition
from reqgraph.services.statement.parts import Reading, read
from reqgraph.services.statement.sentences import BINDING, LONGEST, MODAL, STORY, modal_key
from reqgraph.services.statement.words import (
    DETERMINER,
    PARTICIPLE,
    PREPOSITION,
    START,
    key,
    listed,
    rx,
    trim,
)


class Ears(NamedTuple):
    pattern: str
    score: float
    conforms: bool
    why: str
    suggestion: str


PATTERNS = {
    "event": "event-driven",
    "state": "state-driven",
    "unwanted": "unwanted-behaviour",
    "optional": "optional-feature",
}
KEYWORDS = {"event": "when", "state": "while", "unwanted": "if", "optional": "where"}
# Each rule's share of right answers in benchmarks/ears.py, rounded towards a half when rare.
SCORES = {
    "keyword": 0.95,
    "none": 0.9,
    "opening": 0.6,
    "trailing": 0.75,
    "failure": 0.8,
    "two": 0.5,
}
# These set a deadline, a scope or an exception, and stay in the response when it is rewritten.
QUALIFYING = rx(r"(?:before|prior to|until|unless|for|even \w+|except \w+)$")
ALWAYS = rx(r"(?:all|any|every|the (?:whole|entire))\b")
INVARIANT = rx(r"(?:ensure|guarantee|assure) that\b")
GERUND = rx(r"\w+ing\b")
HARM = rx(r"\b(?:not (?:result in|cause|lead to|affect|prevent)|be (?:detected|tolerated))\b")
# With any of these the condition may belong to a part of the response, or to its negation.
TANGLED = rx(
    r"[,;:()\"“‘]|\s'|\b(?:and|or|nor|but|not|no|never|only|except|without|that|which|who|"
    rf"whether|ensure|prevent|avoid|to(?! {DETERMINER}))\b|n['’]t\b|\bcannot\b"
)
# In "log when the pump starts" the clause is the object; in "run solely if" a word leans on it.
UNFINISHED = rx(
    r"\b(?:(?:ask|tell|show) (?:the )?\w+|shall (?:display|log|remember|predict|report"
    r"|note|track|store|estimate|calculate|learn|control|state)|solely|exclusively|especially"
    rf"|particularly|mainly|just|least|also|{PREPOSITION})$"
)
MODIFIER = rx(rf"{START}(?:{DETERMINER} \S++|(?P<found>{PARTICIPLE}|\w+ing\b))")
UNMOVABLE = rx(
    rf"[,;:()\n]|{START}(?:{listed('pronouns')}|"
    r"(?:and|or|but|so|within|because|in order|then|will|other)\b)"
)
SUBJECTLESS = rx(rf"(?:not )?(?:{PARTICIPLE}|\w+ing\b|{PREPOSITION}|\S++$)")
ARTICLE = rx(DETERMINER)


def _triggers(reading: Reading) -> list[Condition]:
    """The conditions that an EARS sentence would open with."""
    conditions, count = reading.statement.conditions, reading.opening
    # In "ensure that X happens only when Y", Y is part of a property that always holds.
    invariant = INVARIANT.match(f"{reading.statement.action} {reading.statement.object}")
    later = [
        c
        for c in (() if invariant else conditions[count:])
        if not QUALIFYING.match(c.keyword)
        and key(c.keyword) != "in"
        and not (key(c.keyword) in ("after", "while") and GERUND.match(c.text))
        and not (key(c.keyword) == "during" and ALWAYS.match(c.text))
        and (not count or key(c.keyword) in KEYWORDS.values())
    ]
    return [c for c in conditions[:count] if key(c.keyword) != "for"] + later[:1]


def _pattern(reading: Reading) -> tuple[str, str]:
    """The pattern, and the rule that gave it."""
    triggers = _triggers(reading)
    if len({c.kind for c in triggers}) > 1:
        return "complex", "two"
    if triggers and reading.opening:
        exact = key(triggers[0].keyword) in KEYWORDS.values()
        exact &= key(reading.statement.modal) == "shall"
        return PATTERNS[triggers[0].kind], "keyword" if exact else "opening"
    if triggers:
        return PATTERNS[triggers[0].kind], "trailing"
    harm = HARM.search(reading.sentence)
    if harm and FAILURE.search(reading.sentence, 0, harm.start()):
        return PATTERNS["unwanted"], "failure"
    return "ubiquitous", "none"


def _why(reading: Reading) -> str:
    said, sentence = reading.statement, reading.sentence
    if not said.modal:
        return "it is a user story" if STORY.match(sentence) else 'it has no "shall"'
    opening, head = said.conditions[: reading.opening], sentence[: reading.modal_at]
    reasons = []
    if key(said.modal) != "shall":
        reasons.append(f'it says "{said.modal}", not "shall"')
    if reading.passive or key(said.actor) in ("", "it", "there"):
        reasons.append("its subject is not the system that acts")
    if not said.action:
        reasons.append("it has no response")
    if other := next((c for c in opening if key(c.keyword) != KEYWORDS[c.kind]), None):
        reasons.append(f'it says "{other.keyword}", not "{KEYWORDS[other.kind]}"')
    if any(key(c.keyword) == "if" for c in opening) and not THEN.search(head):
        reasons.append('its "if" has no "then"')
    if any(c not in opening for c in _triggers(reading)) or (
        opening and not head.startswith(opening[0].keyword)
    ):
        reasons.append("a condition is not at the front")
    if _pattern(reading)[1] == "failure":
        reasons.append('the failure is not stated as an "if"')
    if sum(modal_key(modal) in BINDING for modal in MODAL.findall(sentence)) > 1:
        reasons.append("it holds several requirements")
    return "; ".join(reasons)


def _fronted(reading: Reading, sentence: str) -> str:
    """The sentence with its one trailing condition moved first, if that cannot change its sense."""
    said = reading.statement
    _, keyword, text = said.conditions[0]
    clause = re.search(rf"\s{keyword}\s++{re.escape(text)}(?=\.?$)", sentence)
    if not clause or not text or key(keyword) not in ("when", "if", "while"):
        return ""
    main = trim(sentence[: clause.start()])
    if (
        said.negated
        or said.beneficiary
        or TANGLED.search(main)
        or UNFINISHED.search(main)
        or any(word["found"] for word in MODIFIER.finditer(said.object))
        or UNMOVABLE.search(text)
        or SUBJECTLESS.match(text)
    ):
        return ""
    if ARTICLE.match(main) and not main[1:2].isupper():
        main = main[0].lower() + main[1:]
    then = "then " if key(keyword) == "if" else ""
    return f"{keyword.capitalize()} {text}, {then}{main}{sentence[clause.end() :]}"


def _reworded(reading: Reading) -> str:
    said, sentence = reading.statement, reading.sentence
    if key(said.modal) not in ("shall", "must") or len(sentence) >= LONGEST:
        return ""
    head, tail = sentence[: reading.modal_at], sentence[reading.modal_at + len(said.modal) :]
    opening = said.conditions[: reading.opening]
    if not opening and len(said.conditions) == 1 and _triggers(reading):
        return _fronted(reading, f"{head}shall{tail}")
    if opening and key(opening[-1].keyword) == "if" and not THEN.search(head):
        clauses, _, subject = head.rpartition(", ")
        # With more commas, the subject may be a list that began earlier.
        if clauses.count(",") == len(opening) - 1 and clauses and trim(subject) == said.actor:
            head = f"{clauses}, then {subject}"
    return f"{head}shall{tail}"


def ears(text: str) -> Ears:
    """For raw text the pattern is the one that it would have once rewritten."""
    reading = read(text)
    if not reading.sentence:
        return Ears("", 0.0, False, "it is not recognised as English", "")
    pattern, rule = _pattern(reading)
    why, suggestion = _why(reading), ""
    if why and (sentence := _reworded(reading)):
        whole = text[: reading.start] + sentence + text[reading.start + len(reading.sentence) :]
        again = read(whole)
        if not _why(again) and _pattern(again)[0] == pattern:
            suggestion = whole
    return Ears(pattern, SCORES[rule], not why, why, suggestion)
