"""The clauses that say when a requirement applies."""

import re
from typing import NamedTuple

from reqgraph.services.statement.words import (
    DETERMINER,
    LISTS,
    PARTICIPLE,
    PREPOSITION,
    START,
    any_of,
    by_phrase,
    key,
    listed,
    rx,
    trim,
)


class Condition(NamedTuple):
    kind: str  # event, state, unwanted or optional
    keyword: str
    text: str


KIND = by_phrase(LISTS["conditions"]) | {"on": "event", "following": "event", "should": "unwanted"}
CUE = any_of(by_phrase(LISTS["conditions"]))
MODE = r"in(?= (?:[\w-]++ ){0,4}(?:mode|state|configuration|phase)s?\b)"
OPENING = rx(rf"{CUE}|{MODE}|(?:on|following|should)(?=\s)|for(?= (?!each|every|all|any))")
FURTHER = rx(rf"(?:,|\band\b|\bor\b) ?(?:and )?({CUE})")
TRAILING = rx(rf"\([^()]*+\)|\"[^\"]*+\"|{START}(?:(?P<cue>{CUE})|(?P<mode>{MODE}))")
LOOPHOLE = rx(any_of(LISTS["faults"]["loophole"]["words"].split()) + r"(?! (?:by|for|in|to)\b)")
ASKING = frozenset(LISTS["asking"].split())
NOUN_PHRASE = rx(rf" {DETERMINER}")
EVERY = rx(r" (?:every|each|an? (?:second|minute|hour|day|week|month|year))\b")
FEATURE = rx(r"[^,;]{1,80}?\b(?:is|are) (?:available|installed|supported|fitted|present|enabled)\b")
CLAUSE_END = rx(r";|\n\s*+[-*•]|\b(?:so that|in order to)\b|, (?:and|but) (?:the|it|shall)\b")
THEN = rx(r"\bthen\b")
COMMA = rx(r",(?=\s)(?! (?:and|or|which)\b)")
SUBJECT = rx(rf"\b(?:{PREPOSITION}|and|or) {DETERMINER}|{START}(?P<own>{DETERMINER}|it\b)")
INTRODUCTION = rx(rf"{PREPOSITION}|\w++ly,|however|also")
# In "list the errors that occurred during the night" the errors, not the listing, are at night.
DESCRIBING = rx(rf"\b(?:that|which) (?:(?:were|was|have been|has been) )?{PARTICIPLE} $")
FAILURE = rx(rf"{START}{listed('failures')}")


def _condition(keyword: str, text: str) -> Condition:
    name = key(keyword)
    return Condition(KIND.get(name, "optional" if name == "for" else "state"), keyword, trim(text))


def _subject_start(head: str, after: int) -> tuple[int, int]:
    """Where the opening clauses end and where the subject starts."""
    if thens := [m for m in THEN.finditer(head, after) if trim(head[m.end() :])]:
        return thens[-1].span()
    if commas := [m.end() for m in COMMA.finditer(head, after) if trim(head[m.end() :])]:
        # A subject that is a list has commas of its own.
        at = next((at for at in reversed(commas) if NOUN_PHRASE.match(head, at)), commas[-1])
        return at, at
    starts = [m.start() for m in SUBJECT.finditer(head, after + 2) if m["own"]]
    at = starts[-1] if starts else max(head.rstrip().rfind(" "), after)
    return at, at


def leading(head: str) -> tuple[list[Condition], str]:
    """The conditions and the subject, from the words before the modal."""
    opening = OPENING.match(head)
    if not opening:
        if INTRODUCTION.match(head) and (comma := COMMA.search(head)):
            rest = head[comma.end() :].lstrip()
            return leading(rest) if OPENING.match(rest) else ([], trim(rest))
        subject, conditions = trailing(head, modes=False)
        return (conditions, subject) if subject else ([], trim(head))
    end, start = _subject_start(head, opening.end())
    keywords = [opening[0], *FURTHER.split(head[opening.end() : end])]
    conditions = list(map(_condition, keywords[::2], keywords[1::2]))
    return ([] if LOOPHOLE.match(head) else conditions), trim(head[start:])


def _opens_condition(words: str, cue: re.Match[str]) -> bool:
    name = key(cue[0])
    recent = words[max(cue.start() - 40, 0) : cue.start()]
    before = recent.lower().split()[-1:]
    if LOOPHOLE.match(words, cue.start()):
        return False
    if name in ("during", "after", "before") and DESCRIBING.search(recent):
        return False
    if name == "once":
        counting = before in (["than"], ["least"], ["most"]) or EVERY.match(words, cue.end())
        return not counting and bool(NOUN_PHRASE.match(words, cue.end()))
    if name in ("where", "wherever"):
        return bool(FEATURE.match(words, cue.end()))
    if name == "upon":
        return before not in (["based"], ["depending"], ["agreed"], ["depend"])
    return name not in ("if", "when") or ASKING.isdisjoint(before)


def trailing(words: str, modes: bool = True) -> tuple[str, list[Condition]]:
    """The words before the first condition, and the conditions."""
    cues: list[re.Match[str]] = []
    for cue in TRAILING.finditer(words):
        # "When the pump is in standby mode" is one condition.
        if (cue["cue"] and _opens_condition(words, cue)) or (cue["mode"] and modes and not cues):
            cues.append(cue)
    starts = [*(cue.start() for cue in cues), len(words)]
    return trim(words[: starts[0]]), [
        _condition(cue[0], CLAUSE_END.split(words[cue.end() : end], 1)[0])
        for cue, end in zip(cues, starts[1:], strict=True)
    ]
