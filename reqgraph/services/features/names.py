"""Where a text has the name of a feature, in any inflection and word order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from reqgraph.ontology.domain import Term
from reqgraph.services.text.terms import RUN, Terms

SLACK = 2  # other words that may stand among a name's words
# What a clause makes an exception of is not what it is about.
CLAUSE = re.compile(
    r"([^\n.;:,]+?)(?:\b(?:except|instead of|rather than)\b[^\n.;:,]*|(?=[\n.;:,]|$))"
)
PARTICLE = re.compile(r"(?i)[ -](in|on|up)$")  # a function word, but "sign in" is not "sign"


class Hit(NamedTuple):
    """`span` has the places of the words in the text."""

    uri: str
    quote: str
    span: frozenset[int]
    exact: bool
    size: int


class Names:
    def __init__(self, features: Mapping[str, Term], texts: Sequence[str], terms: Terms) -> None:
        self._terms = terms
        counts = Counter(stem for text in texts for stem in set(terms.of(text)))
        # Each name is filed under its rarest word, so a text meets few names that it lacks.
        self._filed: dict[str, list[tuple[str, list[str], set[str]]]] = defaultdict(list)
        for uri, feature in features.items():
            for name in (feature.name, *feature.synonyms):
                if stems := terms.of(name):
                    particle = set(PARTICLE.findall(name.lower()))
                    self._filed[min(stems, key=counts.__getitem__)].append((uri, stems, particle))

    def hits(self, text: str) -> list[Hit]:
        """Not those within a longer name: "card payment" is no mention of Payments."""
        found = [hit for clause in CLAUSE.finditer(text[:5_000]) for hit in self._in(clause)]
        inner = defaultdict(list)
        for hit in found:
            for place in hit.span:
                inner[place].append(hit.span)
        return [hit for hit in found if not any(hit.span < s for s in inner[min(hit.span)])]

    def _in(self, clause: re.Match[str]) -> Iterator[Hit]:
        words = [(s, word) for word in RUN.finditer(clause[1]) for s in self._terms.of(word[0])]
        stems = [stem for stem, _ in words]
        written = set(RUN.findall(clause[1].lower()))
        for at, stem in enumerate(stems):
            for uri, name, particle in self._filed.get(stem, ()):
                reach = len(name) + SLACK
                around = range(max(at - reach + 1, 0), min(at + reach, len(stems)))
                near = {stems[p]: p for p in sorted(around, key=lambda p: -abs(p - at))}
                places = [near[word] for word in name if word in near]
                if (
                    len(places) == len(name)
                    and max(places) - min(places) < reach
                    and particle <= written
                ):
                    quote = clause[0][words[min(places)][1].start() : words[max(places)][1].end()]
                    exact = places == list(range(places[0], places[0] + len(name)))
                    span = frozenset(clause.start() + place for place in places)
                    yield Hit(uri, quote, span, exact, len(name))
