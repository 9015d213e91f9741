"""The phrases in requirements and reviews that could name a feature."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from math import log
from pathlib import Path
from typing import NamedTuple

from Stemmer import Stemmer

from reqgraph.ontology.batch import Node, wording
from reqgraph.services.cache import Cache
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

    spellings: dict[str, int] = field(default_factory=dict)
    basis: dict[str, float] = field(default_factory=dict)

    def use(self, spelling: str, uri: str, weight: float) -> None:
        self.spellings[spelling] = self.spellings.get(spelling, 0) + 1
        self.basis[uri] = min(self.basis.get(uri, 0) + weight, 2 * weight)

    @property
    def name(self) -> str:
        name = max(self.spellings, key=self.spellings.__getitem__)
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


class _Spoken(NamedTuple):
    """What the reviews alone give. `product` has the stems of the product's names.

    A use is a place in `keys`, a spelling, its last word's stem, a review's place and a weight.
    `spans` has the places of a key and of a review that was read to name it.
    """

    product: list[str]
    keys: list[list[str]]
    uses: list[tuple[int, str, str, int, float]]
    spans: list[tuple[int, int]]


def find_phrases(
    requirements: Sequence[Node],
    reviews: Sequence[Node],
    named: Mapping[str, Sequence[str]],
    products: Sequence[str],
    cache: Cache,
) -> dict[Key, Phrase]:
    """`named` has the features that each review was read to name, if it was read."""
    given = [*map(wording, reviews)], [named.get(n.uri, ()) for n in reviews], bool(named), products
    spoken = cache.whole("reviews-phrases", _Spoken, lambda: _in_reviews(*given), given)
    found: dict[Key, Phrase] = defaultdict(Phrase)
    actors, product = _actors(requirements), set(spoken.product)

    def add(words: Sequence[str], node: Node, weight: float, suffix: str = "") -> None:
        if (name := _name(words, product)) and _stem(words[-1].lower()) not in actors:
            found[key_of(name)].use(name + suffix, node.uri, weight)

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
    keys = [*map(frozenset, spoken.keys)]
    for key, name, last, review, weight in spoken.uses:
        if last not in actors:
            found[keys[key]].use(name, reviews[review].uri, weight)
    for key, review in spoken.spans:
        if phrase := found.get(keys[key]):
            phrase.basis.setdefault(reviews[review].uri, 1)
    return dict(found)


def _in_reviews(
    texts: Sequence[str], named: Sequence[Sequence[str]], read: bool, products: Sequence[str]
) -> _Spoken:
    product = {word for name in (*products, *_proper(texts)) for word in key_of(name)}
    keys: dict[Key, int] = defaultdict(lambda: len(keys))
    uses = []
    for at, (text, spans) in enumerate(zip(texts, named, strict=True)):
        runs = [(words, 0.35 if read else 0.6) for words in _nouns(text[:2_000].lower())]
        runs += [(s.split(), 0.8) for s in map(str.lower, spans) if [s.split()] == [*_nouns(s)]]
        uses += [
            (keys[key_of(name)], name, _stem(words[-1].lower()), at, weight)
            for words, weight in runs
            if len(words) > 1 and (name := _name(words, product))
        ]
    places = [(keys[key_of(span)], at) for at, spans in enumerate(named) for span in spans]
    return _Spoken(sorted(product), [*map(sorted, keys)], uses, places)


def _name(words: Sequence[str], product: Set[str]) -> str | None:
    """None for words that name no feature."""
    last, name = words[-1].lower(), " ".join(map(_lowered, words))
    unfit = (
        ACTORS & {last, words[0].lower()}
        or (last in GENERIC and (last not in ENDINGS or len(words) == 1))
        or all(word in GENERIC or word in ACTORS for word in map(str.lower, words))
        or last.endswith("ed")
        or product & key_of(name)
    )
    return None if unfit else name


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


def _proper(reviews: Sequence[str]) -> list[str]:
    """Words that reviews often write, and mostly with a capital within a sentence."""
    text = "\n".join(reviews[:: len(reviews) // 5_000 + 1])
    counts = Counter(re.findall(r"(?<=[a-z] )[A-Za-z]{3,}", text))
    return [w for w, n in counts.items() if w.istitle() and n >= max(5, counts[w.lower()])]


def _actors(requirements: Sequence[Node]) -> set[str]:
    """The last words of those who often act or benefit."""
    statements = [parse(node.text("text")) for node in requirements]
    whos = [who for s in statements for who in (s.actor, s.beneficiary) if who.strip()]
    counts = Counter(_stem(who.split()[-1].lower()) for who in whos)
    return {stem for stem, count in counts.items() if count > 1 + len(requirements) / 100}
