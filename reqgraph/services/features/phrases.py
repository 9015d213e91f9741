"""The phrases in requirements and reviews that could name a feature."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import log
from pathlib import Path

from Stemmer import Stemmer

from reqgraph.ontology.batch import Node, wording
from reqgraph.services.statement import parse
from reqgraph.services.statement.words import VERBS, base_form
from reqgraph.services.text.terms import STOPWORDS

WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
_stem = Stemmer("english").stemWord
BREAKS = STOPWORDS["english"] | set(WORDS["filler"].split())
MANAGING = set(WORDS["managing"].split())
# Whole words, since a stem would make "operation" an actor and "listing" generic.
GENERIC, ENDINGS, ACTORS = (
    {word + ending for word in WORDS[name].split() for ending in ("", "s", "es")}
    for name in ("generic", "endings", "actors")
)
TOKEN = re.compile(r"\w+(?:-\w+)*(?:['’]\w+)?|[^\w\s]|\n")
PLAIN = re.compile(r"[A-Z]?[a-z]+(?:-[A-Za-z][a-z]+)*|[A-Z]{2,5}s?")
PURPOSE = re.compile(r"(?is),? (?:so that|in order to)\b.*")
NOUN_AFTER = re.compile(r"(?i)an?|the|my|their|its|each|every|all|any|of|for|with|new|no|your|our")
LONGEST = 3  # words of a name

Key = frozenset[str]


@dataclass
class Phrase:
    """`basis` has what each text that uses it adds to the case for it, by URI."""

    spellings: Counter[str] = field(default_factory=Counter)
    basis: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        name = self.spellings.most_common(1)[0][0]
        return name[0].upper() + name[1:]

    @property
    def score(self) -> float:
        weight = log(1 + sum(self.basis.values()))
        return round(weight / (weight + 1), 2)


@lru_cache(100_000)
def key_of(name: str) -> Key:
    """The same for "bill splitting" and "split a bill"."""
    words = re.findall(r"[^\W_]+", name.lower())
    return frozenset(_stem(w) for w in words if w not in STOPWORDS["english"] and w != "management")


def find_phrases(
    requirements: Sequence[Node],
    reviews: Sequence[Node],
    named: Mapping[str, Sequence[str]],
    products: Sequence[str],
) -> dict[Key, Phrase]:
    """`named` has the features that each review was read to name, if it was read."""
    found: dict[Key, Phrase] = defaultdict(Phrase)
    actors = _actors(requirements)
    product = {word for name in (*products, *_proper(reviews)) for word in key_of(name)}

    def add(words: Sequence[str], node: Node, weight: float, suffix: str = "") -> None:
        last, name = words[-1].lower(), " ".join(map(_lowered, words))
        if not (
            ACTORS & {last, words[0].lower()}
            or _stem(last) in actors
            or (last in GENERIC and (last not in ENDINGS or len(words) == 1))
            or all(word.lower() in GENERIC | ACTORS for word in words)
            or last.endswith("ed")
            or product & key_of(name)
        ):
            phrase = found[key_of(name)]
            phrase.spellings[name + suffix] += 1
            phrase.basis[node.uri] = min(phrase.basis.get(node.uri, 0) + weight, 2 * weight)

    managed = defaultdict(list)
    for node in requirements:
        text, title = PURPOSE.sub("", node.text("text")[:2_000]), node.text("title")
        for words in _nouns(text):
            if len(words) > 1:
                add(words, node, 0.7)
        words = title.rpartition(": ")[2].split()
        if 1 < len(words) <= LONGEST and [words] == list(_nouns(" ".join(words))):
            add(words, node, 1.4 if key_of(title) <= key_of(text) else 0.9)
        statement = parse(node.text("text"))
        if statement.action and not statement.negated:
            for words in list(_nouns(f"the {statement.object[:80]}"))[:1]:
                managed[key_of(" ".join(words))].append((statement.action, words, node))
    for acts in managed.values():
        verbs = {verb for verb, _, _ in acts}
        if len(verbs & MANAGING) >= (1 if len(verbs) > 2 else 2):
            shortest = min((words for _, words, _ in acts), key=lambda words: len(words[-1]))
            for _, _, node in acts:
                add(shortest, node, 1.2, " management")
    for node in reviews:
        spans = named.get(node.uri, ())
        for words in _nouns(wording(node)[:2_000].lower()):
            if len(words) > 1:
                add(words, node, 0.35 if named else 0.6)
        for span in spans:
            if len(words := span.lower().split()) > 1 and [words] == list(_nouns(span.lower())):
                add(words, node, 0.8)
    for node in reviews:
        for span in named.get(node.uri, ()):
            if phrase := found.get(key_of(span)):
                phrase.basis.setdefault(node.uri, 1)
    return dict(found)


def _nouns(text: str) -> Iterator[list[str]]:
    """Runs of content words. With no tagger, a verb is told by its place in the run."""
    run: list[str] = []
    before = ""
    for token in (*TOKEN.findall(text), "."):
        if PLAIN.fullmatch(token) and token.lower() not in BREAKS and not token.endswith("ly"):
            if not (run and token.endswith("ed")):
                run.append(token)
                continue
        elif token.endswith("ly") and token.lower() in ("daily", "weekly", "monthly", "yearly"):
            token = "the"
        if run and not NOUN_AFTER.fullmatch(before) and _leads(run[0].lower(), before):
            run = run[1:]
        if run and token.lower() in ("a", "an", "the", "their", "its", "my"):
            run = run[:-1]
        whole = len(token) < 3 or PLAIN.fullmatch(token)  # else an identifier cut the run short
        if 0 < len(run) <= LONGEST and whole and not (run[0].endswith("ing") and before == "for"):
            yield run
        run, before = [], token.lower()


def _leads(word: str, before: str) -> bool:
    modal = before in ("shall", "should", "must", "will", "can", "may", "to", "not")
    return modal or word in VERBS or (not word.endswith("ed") and base_form(word) in VERBS)


def _lowered(word: str) -> str:
    return word if word[:2].isupper() else word.lower()


def _proper(reviews: Sequence[Node]) -> list[str]:
    """Words that reviews often write, and mostly with a capital within a sentence."""
    text = "\n".join(wording(node) for node in reviews[:: len(reviews) // 5_000 + 1])
    counts = Counter(re.findall(r"(?<=[a-z] )[A-Za-z]{3,}", text))
    return [w for w, n in counts.items() if w.istitle() and n >= max(5, counts[w.lower()])]


def _actors(requirements: Sequence[Node]) -> set[str]:
    """The last words of those who often act or benefit."""
    statements = [parse(node.text("text")) for node in requirements]
    whos = [who for s in statements for who in (s.actor, s.beneficiary) if who.strip()]
    counts = Counter(_stem(who.split()[-1].lower()) for who in whos)
    return {stem for stem, count in counts.items() if count > 1 + len(requirements) / 100}
