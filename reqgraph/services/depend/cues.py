"""What the wording of one requirement says of another: keys, things made, outcomes and steps."""

import re
import tomllib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from Stemmer import Stemmer

from reqgraph.kg.keys import renamed
from reqgraph.ontology.batch import Node, wording
from reqgraph.services.statement import parse
from reqgraph.services.text.terms import STOPWORDS

_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
_STEMMER = Stemmer("english")
MAKES, MAKES_NEW, GENERAL, BEFORE = (
    set(_STEMMER.stemWords(_WORDS[name].split()))
    for name in ("makes", "makes_new", "general", "before")
)
FUNCTION = set(_STEMMER.stemWords(sorted(STOPWORDS["english"] | {"up", "out", "off", "using"}))) - {
    "use"
}
UMBRELLA = re.compile(_WORDS["umbrella"], re.I | re.X)
MENTIONS = {name: re.compile(text, re.I | re.X) for name, text in _WORDS["mentions"].items()}
MEANS = re.compile(r"(?i)\b(?:by|after|first)\s+(\w+ing\b[^,.;]{0,80})")
KEY = re.compile(
    r"(?<![\w-])(?:(?<!the )#\d+|[^\W\d][\w.-]*\d\w?)"
    r"|(?i:(?:requirement|story|issue|bug)\s+)(\d[\d.]*\d|\d)"
)
LISTED = re.compile(r",? ?(?:and |or |& )?")
FOREIGN = re.compile(r" of (?:the )?[A-Z]{2}")  # "requirement 2 of ISO 9241"
WORD = re.compile(r"[^\W\d_]+|[,;:()]")
VERBS = re.compile(r"(?:\w+, |\w+ (?=and |or )){0,6}(?:and|or) \w+ ")
MOVED = re.compile(r"^ (?:in)?to (?!the (?:system|database|app))")  # so it was there before
ASKED = re.compile(r"(?i)\b(?:request|command)\w* to\b")  # which is no outcome
TRIED = re.compile(
    r"(?i)\b(?:attempt\w*|tr(?:y|ies|ying)) to\b"
)  # which may fail, so sets nothing off
EVERYWHERE = 0.2  # a thing that this share of requirements name is the product itself
REACH = 4  # words between a verb and its thing
NEAREST = 2  # of several that make the same thing, those nearest in the document are meant
RELATIONS = {"event": "triggers", "state": "triggers", "unwanted": "requires", "step": "calls"}
LONGEST = 2_000


class Cue(NamedTuple):
    """`source` has the `relation` to `target`. `name` is the feature that `strength` goes to."""

    source: int
    target: int
    relation: str
    name: str
    strength: float
    evidence: str


class _Act(NamedTuple):
    """The main verbs, and the thing that they act on as its last one or two stems.

    `words` quotes both.
    """

    verbs: list[str]
    thing: tuple[str, ...]
    words: str
    makes: bool


def find_cues(nodes: Sequence[Node]) -> Iterator[Cue]:
    """The surest kinds first."""
    acts = [_act(node.text("text")) for node in nodes]
    yield from mentions(nodes)
    named = renamed(nodes)
    yield from _outcomes(named, acts)
    yield from _things(named, acts)


def is_umbrella(node: Node) -> bool:
    return bool(UMBRELLA.search(wording(node)[:200])) or 'Type":"Epic"' in node.text("columns")


def stems(text: str) -> list[str]:
    words = WORD.findall(text[:LONGEST].lower())
    found: list[str] = _STEMMER.stemWords([_WORDS["participles"].get(w, w) for w in words])
    return found


def _act(text: str) -> _Act:
    statement = parse(text)
    # In "add, rename and remove payees" the parse leaves the later verbs with the object.
    more = VERBS.match(statement.object)
    rest = statement.object[more.end() if more else 0 :][:200]
    verbs = [s for s in stems(f"{statement.action} {more[0] if more else ''}") if _tells(s)]
    words = WORD.findall(rest)
    phrase: list[tuple[str, str]] = []
    for word, stem in zip(words, stems(rest), strict=False):
        if phrase and (not _tells(stem) or word.endswith(("ed", "ly")) or word == "using"):
            break
        if _tells(stem) and stem not in BEFORE and len(stem) > 1:
            phrase.append((stem, word))
    if (
        statement.negated
        or len(phrase) > 4
        or not verbs
        or all(stem in GENERAL for stem, _ in phrase[-2:])
    ):
        return _Act([], (), "", False)
    new = "new" in words[:3]
    moved = statement.action in ("add", "assign") and MOVED.search(rest.partition(phrase[-1][1])[2])
    makes = bool(MAKES.intersection(verbs) and not moved) or (
        new and bool(MAKES_NEW.intersection(verbs))
    )
    thing, spoken = zip(*phrase[-2:], strict=True)
    return _Act(verbs, thing, f"{statement.action} … {' '.join(spoken)}", makes)


def _tells(stem: str) -> bool:
    return stem.isalpha() and stem not in FUNCTION


def mentions(nodes: Sequence[Node]) -> Iterator[Cue]:
    places = defaultdict(list)
    for at, node in enumerate(nodes):
        places[node.id].append(at)
    for at, node in enumerate(nodes):
        text, end = f"{wording(node)}\n{node.text('rationale')}", 0
        for match in KEY.finditer(text):
            # In "needs A, B and C" the words before the first key speak for all.
            if not (end and LISTED.fullmatch(text, end, match.start())):
                before, first = text[max(0, match.start() - 60) : match.start()], match.start()
            end = match.end()
            found = places.get(match[1] or match[0].lstrip("#"), [])
            found = [other for other in found[:50] if nodes[other].source == node.source] or found
            if len(found) != 1 or found == [at] or (match[1] and FOREIGN.match(text, end)):
                continue
            kind = next((k for k, cue in MENTIONS.items() if cue.search(before)), "dependsOn")
            if kind != "none":
                relation, turned, _ = kind.partition("_it")
                ends = (found[0], at) if turned else (at, found[0])
                quote = " ".join([*before.split()[-4:], text[first:end][:120]])
                yield Cue(*ends, relation, "names it", 1, f'{node.id} says "{quote}"')


def _outcomes(nodes: Sequence[Node], acts: Sequence[_Act]) -> Iterator[Cue]:
    """A condition or a step that has another requirement's verb and thing."""
    doers = defaultdict(list)
    for at, act in enumerate(acts):
        for verb in act.verbs:
            doers[verb, act.thing[-1]].append(at)
    for at, node in enumerate(nodes):
        statement = parse(node.text("text"))
        clauses = [(c.kind, f"{c.keyword} {c.text}") for c in statement.conditions]
        clauses += [("step", match[0]) for match in MEANS.finditer(statement.object)]
        for kind, clause in clauses:
            words = [] if kind == "optional" or ASKED.search(clause) else stems(clause)[:40]
            named = (
                (verb, thing)
                for place, verb in enumerate(words)
                for thing in words[max(0, place - REACH) : place + REACH + 1]
                if (verb, thing) in doers and verb not in acts[at].verbs
            )
            for name in dict.fromkeys(named):
                for other in _nearest(doers[name], at):
                    whole = set(acts[other].thing) <= set(words)
                    if not whole and name[1] in GENERAL:
                        continue
                    strength = len(doers[name]) ** -0.5 * (1 if whole else 0.5)
                    why = f'{node.id} says "{shorten(clause, 120, placeholder=" …")}", '
                    why += f'and {nodes[other].id} says "{acts[other].words}"'
                    relation = "requires" if TRIED.search(clause) else RELATIONS[kind]
                    ends = (other, at) if relation == "triggers" else (at, other)
                    yield Cue(*ends, relation, "outcome", strength, why)


def _things(nodes: Sequence[Node], acts: Sequence[_Act]) -> Iterator[Cue]:
    """One requirement makes a thing that another names."""
    makers, users = defaultdict(list), defaultdict(list)
    for at, act in enumerate(acts):
        for name in {act.thing, act.thing[-1:]} if act.makes else ():
            if not GENERAL.issuperset(name):
                makers[name].append(at)
    for at, node in enumerate(nodes):
        words, own = stems(re.split(r"(?i),? so that\b", wording(node))[0]), acts[at]
        pairs = [pair for pair in pairwise(words) if pair in makers]
        heads = [
            (word,) for word in words if (word,) in makers and all(word != p[1] for p in pairs)
        ]
        for name in dict.fromkeys([*pairs, *heads]):
            if not (own.makes and own.thing[-len(name) :] == name):
                users[name].append(at)
    for name, places in users.items():
        for at in places if len(places) < 10 + EVERYWHERE * len(nodes) else ():
            for other in _nearest(makers[name], at):
                # What many requirements have named before is seldom made by this one.
                later = 1 - bisect_left(places, other) / (len(places) + 1)
                strength = (
                    later * len(makers[name]) ** -0.5 * (1 if name[-1] in acts[at].thing else 0.7)
                )
                feature = "uses what it makes" if acts[other].thing == name else "uses the like"
                why = f'{nodes[other].id} says "{acts[other].words}", which {nodes[at].id} uses'
                yield Cue(at, other, "requires", feature, strength, why)


def _nearest(places: Sequence[int], at: int) -> list[int]:
    """`places` are in order."""
    middle = bisect_left(places, at)
    near = [
        other for other in places[max(0, middle - NEAREST) : middle + NEAREST + 1] if other != at
    ]
    return sorted(near, key=lambda other: abs(other - at))[:NEAREST]
