"""Faults of wording, flagged sparingly so that people keep reading them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reqgraph.services.statement.quantities import quantities
from reqgraph.services.statement.sentences import LONGEST, MODAL, STORY, is_english, sentences
from reqgraph.services.statement.words import (
    LISTS,
    PARTICIPLE,
    START,
    any_of,
    base_form,
    by_phrase,
    key,
    rx,
)


class Fault(NamedTuple):
    kind: str
    words: str
    start: int
    hint: str


HINTS = {kind: entry["hint"] for kind, entry in LISTS["faults"].items()} | {
    "compound": "Make this a requirement of its own.",
    "no-actor": "Say who does this.",
}
KIND = by_phrase({kind: entry["words"].lower() for kind, entry in LISTS["faults"].items()})
PHRASE = rx(rf"\"[^\"]{{0,80}}\"|“[^”]{{0,80}}”|{START}(?P<phrase>{any_of(KIND)})")
# "As required by the standard" and "sufficient funds to pay" name their own measure.
SETTLED = rx(
    r"(?:(?:as|if|when|where) (?:required|needed|necessary) (?:by|for|in|to)|sufficient \w+ to"
    r"|sufficient (?:funds|balance|to)|suitable for|fast forward|quick (?:or|search)"
    r"|to be \w+ (?:by|from))\b"
)
SHALL = rx(r"\b(?:shall|must)\b")
OPENING = rx(r".{0,80}?\b(?:shall|must)\b")
JOINED = rx(r"(?:\band|\bbut|;) (?:[\w'’-]++ ){0,5}?(?:shall|must)\b")
PASSIVE = rx(rf"\b(?:shall|must|should|will) be ({PARTICIPLE})")
BY = rx(r"\b(?:by|with|automatically)\b")
DUTIES = frozenset(LISTS["duties"].split())


def _phrases(sentence: str, binds: bool) -> Iterator[tuple[str, re.Match[str]]]:
    for found in PHRASE.finditer(sentence):
        if not found["phrase"] or SETTLED.match(sentence, found.start()):
            continue
        kind = KIND[key(found[0])]
        if kind == "placeholder":
            if key(found[0]) != "todo" or found[0].isupper():
                yield kind, found
        # A capital inside a sentence marks a name, such as Quick Pay.
        elif binds and (found[0].islower() or not found.start()):
            yield kind, found


def _structure(sentence: str, subjects: set[str]) -> Iterator[tuple[str, re.Match[str]]]:
    if first := SHALL.search(sentence):
        subject = key(sentence[: first.start()])
        # A later sentence with another subject, or with a figure, usually refines the first.
        if subject in subjects and not quantities(sentence[:LONGEST]):
            yield "compound", OPENING.match(sentence) or first
        elif second := JOINED.search(sentence, first.end()):
            yield "compound", second
        subjects.add(subject)
    passive = PASSIVE.search(sentence)
    if passive and base_form(passive[1]) in DUTIES and not BY.search(sentence, passive.end()):
        yield "no-actor", passive


def faults(text: str) -> list[Fault]:
    """Stories, titles and explanations are meant to be loose: only a placeholder counts there."""
    if not is_english(text):
        return []
    found: dict[tuple[str, str], Fault] = {}
    subjects: set[str] = set()
    for start, sentence in sentences(text):
        binds = bool(MODAL.search(sentence)) and not STORY.match(sentence)
        matches = list(_phrases(sentence, binds))
        if binds:
            matches += _structure(sentence, subjects)
        for kind, match in matches:
            same = (kind, "" if kind == "compound" else key(match[0]))
            found.setdefault(same, Fault(kind, match[0], start + match.start(), HINTS[kind]))
    ordered = sorted(found.values(), key=lambda fault: fault.start)
    measurable = [fault for fault in ordered if fault.kind != "unmeasurable"]
    return measurable if measurable != ordered and quantities(text[:LONGEST]) else ordered
