"""A requirement's subject, predicate and object, read from Universal Dependencies."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
ROOT = -1
CONTENT = {"NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "X"}
NOUNS = {"NOUN", "PROPN", "PRON", "X"}
ENTRY = re.compile(r"(.+?)\s*(?:[(（]([nv])[)）])?")


class Word(NamedTuple):
    """`head` is a place among the words of the whole text, or ROOT."""

    form: str
    lemma: str
    pos: str
    head: int
    relation: str


class Backbone(NamedTuple):
    """Lemmas. `rest` has the content words outside the three roles."""

    subject: tuple[str, ...] = ()
    predicate: tuple[str, ...] = ()
    object: tuple[str, ...] = ()
    rest: tuple[str, ...] = ()

    def spelled(self) -> str:
        return " | ".join(" ".join(role) or "-" for role in self[:3])


class Parse(NamedTuple):
    """`lemmas` has the words of all roles in the order of the text."""

    backbone: Backbone
    lemmas: list[str]


def read_lexicon(text: str) -> dict[str, str]:
    """Each term's part of speech, from lines such as `teaching assistant (n)` and `log in (v)`."""
    lines = (line.partition("#")[0].strip().lower() for line in text.splitlines())
    entries = filter(None, map(ENTRY.fullmatch, lines))
    return {entry[1]: "VERB" if entry[2] == "v" else "NOUN" for entry in entries}


def joined(words: Sequence[Word], lexicon: Mapping[str, str]) -> list[Word]:
    """Each domain term as one word, in the place in the tree of its highest word."""
    terms = {"".join(term.split()): term for term in lexicon}  # Chinese has no spaces
    longest = max(map(len, terms), default=0)
    found: list[Word] = []
    places = {ROOT: ROOT}
    while (start := len(places) - 1) < len(words):
        word, stop = words[start], start + 1
        for end in range(min(len(words), start + longest), start, -1):
            forms = [w.form.lower() for w in words[start:end]]
            lemmas = [w.lemma for w in words[start:end]]
            spellings = (forms, lemmas, forms[:-1] + lemmas[-1:], lemmas[:1] + forms[1:])
            if term := next(filter(None, (terms.get("".join(s)) for s in spellings)), None):
                top = min(range(start, end), key=lambda at: _depth(words, at))
                word, stop = words[top]._replace(form=term, lemma=term, pos=lexicon[term]), end
                break
        places |= dict.fromkeys(range(start, stop), len(found))
        found.append(word)
    return [word._replace(head=places[word.head]) for word in found]


def parse_of(words: Sequence[Word]) -> Parse:
    roles = [_phrase(words, at) for at in (_heads(words) if words else [None] * 3)]
    taken = {at for role in roles for at in role}
    rest = [at for at, word in enumerate(words) if word.pos in CONTENT and at not in taken]
    lemmas = (tuple(words[at].lemma for at in role) for role in (*roles, rest))
    return Parse(Backbone(*lemmas), [words[at].lemma for at in sorted([*taken, *rest])])


def _heads(words: Sequence[Word]) -> tuple[int | None, int, int | None]:
    def child(head: int, *relations: str) -> int | None:
        wanted = ((head, relation) for relation in relations)
        return next((children[key] for key in wanted if key in children), None)

    children = {(w.head, w.relation): at for at, w in reversed(list(enumerate(words)))}
    verb = _main(words)
    subject = child(verb, "nsubj", "obl:agent")
    role = child(verb, "obl")
    marker = None if role is None else child(role, "case")
    if marker is not None and words[marker].lemma in ("as", "作为"):  # As a client, I want
        subject = role if subject is None or words[subject].pos == "PRON" else subject
    while (inner := child(verb, "xcomp", "ccomp")) is not None:
        actor = child(inner, "nsubj", "obl:agent")
        if words[verb].lemma in WORDS["letting"]:
            actor = child(verb, "obj", "iobj", "nsubj:pass") if actor is None else actor
        elif words[verb].lemma not in WORDS["leading"]:
            break
        verb, subject = inner, subject if actor is None else actor
    target = child(verb, "obj", "nsubj:pass", "obl")
    return subject, verb, None if target == subject else target


def _main(words: Sequence[Word]) -> int:
    """The highest clause with a modal: a title or a condition is often taken for the root."""
    obliged = [w.head for w in words if w.relation == "aux" and w.lemma in WORDS["modals"]]
    if obliged:
        return min(obliged, key=lambda at: _depth(words, at))
    copulas = {word.head for word in words if word.relation == "cop"}
    verbs = [at for at, w in enumerate(words) if w.pos not in NOUNS or at in copulas]
    verbs = [at for at in verbs if words[at].pos == "VERB" or words[at].head == ROOT]
    return min(verbs or range(len(words)), key=lambda at: _depth(words, at))


def _phrase(words: Sequence[Word], head: int | None) -> list[int]:
    """A word with those that form one name with it: `notification behaviour`, `log in`."""
    found = [] if head is None else [head]
    for at in found:
        found += [
            place
            for place, word in enumerate(words)
            if word.head == at and word.relation.partition(":")[0] in ("compound", "flat")
        ]
    return sorted(found)


def _depth(words: Sequence[Word], at: int) -> int:
    depth = 0
    while (at := words[at].head) != ROOT:
        depth += 1
    return depth
