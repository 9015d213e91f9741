"""Who must do what, to what, and when."""

import re
from functools import lru_cache
from typing import NamedTuple

from reqgraph.services.statement.conditions import OPENING, Condition, leading, trailing
from reqgraph.services.statement.quantities import Quantity, quantities
from reqgraph.services.statement.sentences import (
    BINDING,
    MODAL,
    MODALITY,
    STORY,
    binding_sentence,
    is_english,
    modal_key,
)
from reqgraph.services.statement.words import (
    DETERMINER,
    PARTICIPLE,
    PREPOSITION,
    VERBS,
    WORD,
    any_of,
    base_form,
    rx,
    trim,
)


class Statement(NamedTuple):
    conditions: tuple[Condition, ...] = ()
    actor: str = ""
    modality: str = ""  # obligation, recommendation, permission or statement
    modal: str = ""
    negated: bool = False
    action: str = ""
    object: str = ""
    beneficiary: str = ""
    quantities: tuple[Quantity, ...] = ()


class Reading(NamedTuple):
    """A statement, with the layout of its sentence that the checks of wording need."""

    statement: Statement = Statement()
    sentence: str = ""
    start: int = 0
    modal_at: int = 0
    opening: int = 0  # how many of the conditions come before the subject
    passive: bool = False


ADVERBS = rx(
    r"(?:[\s,:]*+(?:not only|not|never|no longer|also|always|only|then|still|first|either|both|"
    r"(?!(?:ap|sup|re|com|multi|im)ply|rely|tally)[a-z]{3,30}ly)\b)*+[\s,:]*+"
)
NEGATION = rx(r"\b(?:not(?! only)|never|no longer(?! than)|cannot)\b|n['’]t\b")
BARRED = rx("prohibited|forbidden")
NOBODY = rx(
    r"(?:no(?! (?:more|less|fewer|later|\w+er than)\b)|nobody|none|nothing|neither)(?![\w-])"
)
NEVER = rx(r"^(?:never|(?:under|at|in|on) no (?:circumstances?|time|point|case|event|account))\b")
INVERTED = rx(rf" ((?:{DETERMINER} )?+(?:[\w'’-]++ ){{0,3}}?[\w-]++) (?=be\b|{any_of(VERBS)})")
ASIDE = rx(r" ?,([^,]++),")
_ABILITY = r"(?:the|an?) (?:ability|capability|option|possibility|means|way)"
_WHO = r"(?P<who>\S.{0,100}?)"
WRAPPERS = [
    rx(r"(?:be (?:able|allowed|permitted|possible|(?P<no>unable|impossible))) to "),
    rx(rf"be capable of |(?:have|provide|offer|support) {_ABILITY} to "),
    rx(rf"(?:be possible|(?:provide|offer) {_ABILITY}) for {_WHO} to "),
    rx(rf"(?:provide|give|offer) {_WHO} (?:with )?{_ABILITY} to "),
    rx(rf"(?:allow|enable|permit)s? (?:for )?(?!access\b){_WHO} to (?!{DETERMINER}|\d)"),
    rx(rf"(?P<no>prevent|prohibit|stop|block)s? {_WHO} from (?=\w+ing\b)"),
]
LET = rx(rf"let (?P<who>(?:only )?(?:{DETERMINER} )?\S++)")
PASSIVE = rx(rf"be (?P<adverbs>(?:\w++(?<=ly) ){{0,2}})(?P<verb>{PARTICIPLE})")
AGENT = rx(
    r"\bby (?!\w+ing\b|\d|default|means|e-?mail|the end)"
    rf"(\S.*?)(?= (?!of\b){PREPOSITION}|[,;(]|$)"
)
VERB = rx(
    r"(?:log|sign|turn|switch|opt) (?:in|on)\b|[^\W\d_][\w-]*+"
    r"(?: (?:out|up(?! to)|off|down|back)(?![\w-]))?"
)
PURPOSE = rx(r"\b(?:so that|in order to|because|so I)\b")
WISH = rx(rf" ?(?:to |(?P<actor>{DETERMINER} (?:system|app|application|product|site)) to )?")
DO_NOT = rx(r"^(?:do not|don['’]t)\b")
RELATIVE = rx(r"\b(?:that|which|who) $")
PRESENT = rx(rf"(?:^|(?<=,\s)){DETERMINER}(?: [\w-]++){{1,3}}? (?=([a-z]++(?<=s))\b)")


def main_modal(sentence: str) -> re.Match[str] | None:
    """Modals also occur in conditions ("if it can") and relative clauses ("users who must")."""
    comma = sentence.find(", ") if OPENING.match(sentence) else 0

    def doubt(modal: re.Match[str]) -> tuple[bool, bool, bool]:
        word = modal_key(modal[0])
        relative = RELATIVE.search(sentence, max(modal.start() - 10, 0), modal.start())
        return modal.start() < comma and word != "shall", word not in BINDING, bool(relative)

    return min(MODAL.finditer(sentence), key=doubt, default=None)


def _unwrap(words: str) -> tuple[str, str, bool]:
    """From "not allow X to Y": Y, X, and whether Y is denied."""
    who, negated = "", False
    for _ in range(3):
        if adverbs := ADVERBS.match(words):
            negated ^= bool(NEGATION.search(adverbs[0]))
            words = words[adverbs.end() :]
        if let := LET.match(words):
            later = list(WORD.finditer(words, let.end(), let.end() + 40))
            at = next((word.start() for word in later[:3] if word[0] in VERBS), let.end())
            who, words = trim(words[let.start("who") : at]), words[at:].lstrip()
        elif wrapper := next(filter(None, (form.match(words) for form in WRAPPERS)), None):
            found = wrapper.groupdict()
            who, words = found.get("who") or who, words[wrapper.end() :]
            negated ^= bool(found.get("no"))
        else:
            break
    return words, who, negated


def _respond(subject: str, words: str) -> tuple[Statement, bool]:
    """The statement made by a subject and the words after its modal, and whether it is passive."""
    conditions: list[Condition] = []
    if aside := ASIDE.match(words):
        conditions, words = trailing(aside[1])[1], words[aside.end() :]
    words, later = trailing(PURPOSE.split(words, 1)[0])
    words, who, negated = _unwrap(words)
    negated ^= bool(NOBODY.match(subject) or NOBODY.match(who))
    actor, action, target = subject, "", ""
    if passive := PASSIVE.match(words):
        agent = AGENT.search(words, passive.end())
        actor, action, target = agent[1] if agent else "", passive["verb"], subject
        if who:
            actor, target, who = subject, who, actor
    elif verb := VERB.match(words):
        action, target = verb[0], trim(words[verb.end() :])
        negated ^= bool(NOBODY.match(target))
    return Statement(
        (*conditions, *later), actor, "", "", negated, base_form(action), target, who
    ), bool(passive)


@lru_cache(maxsize=50_000)
def read(text: str) -> Reading:
    if not is_english(text):
        return Reading()
    start, sentence = binding_sentence(text)
    opening: list[Condition] = []
    said, passive, modal_at = Statement(), False, 0
    if story := STORY.match(sentence):
        wish = WISH.match(sentence, story.end()) or story
        words = sentence[wish.end() :]
        said, passive = _respond(wish.groupdict().get("actor") or "", words)
        if re.match(DETERMINER, words):
            said = said._replace(action="", object=trailing(PURPOSE.split(words, 1)[0])[0])
        said = said._replace(beneficiary=story["role"], negated=said.negated != bool(story["no"]))
    elif modal := main_modal(sentence):
        modal_at = modal.start()
        opening, subject = leading(sentence[:modal_at])
        words = sentence[modal.end() :]
        if inverted := NEVER.fullmatch(subject) and INVERTED.match(words):
            subject, words = inverted[1], f"never {words[inverted.end() :]}"
        said, passive = _respond(subject, words)
        negated = said.negated != bool(NEGATION.search(modal[0]) or BARRED.search(modal[0]))
        modality = MODALITY[modal_key(modal[0])]
        said = said._replace(modal=modal[0], modality=modality, negated=negated)
    elif (present := PRESENT.search(sentence)) and base_form(present[1]) in VERBS:
        opening, subject = leading(sentence[: present.end()])
        said, passive = _respond(subject, sentence[present.end() :])
    else:
        words = sentence
        if OPENING.match(sentence) and "," in sentence:
            opening, words = leading(sentence)
        said, passive = _respond("", DO_NOT.sub("not", words))
        if said.action not in VERBS and not said.beneficiary:
            said = Statement(said.conditions)
    said = said._replace(conditions=(*opening, *said.conditions), quantities=quantities(sentence))
    return Reading(said, sentence, start, modal_at, len(opening), passive)


def parse(text: str) -> Statement:
    """The parts of the first binding sentence; empty for text that is not English."""
    return read(text).statement
