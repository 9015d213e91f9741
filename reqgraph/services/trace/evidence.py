"""Which class of a file a requirement points at, and the words that say so."""

import math
from collections import defaultdict
from collections.abc import Mapping

from reqgraph.ontology.document import Entry, Field
from reqgraph.services.text.terms import Terms
from reqgraph.services.trace.corpus import Unit

SHOWN_PLACES = 3
SLIGHT = 0.1  # of the first place's weight: less is a word that most code has, such as its prefix
NAMES = ("class", "method")
# How each field reads in a sentence, the most telling one first.
PLACES: dict[Field, str] = {
    "class": "class {}",
    "method": "method {}",
    "attribute": "attribute {}",
    "comment": "a comment",
    "string": "a string",
    "inheritance": "base class {}",
    "call": "a call of {}",
    "parameter": "parameter {}",
    "local": "variable {}",
    "type": "type {}",
    "access": "a use of {}",
    "package": "package {}",
}
ORDER = {field: place for place, field in enumerate(PLACES)}


class Words:
    """A unit's terms, each with the entries that have it."""

    def __init__(self, unit: Unit, terms: Terms) -> None:
        self.unit = unit
        self._entries = sorted(unit.entries, key=lambda entry: (ORDER[entry.field], entry.line))
        self._terms = [dict.fromkeys(terms.of(entry.text)) for entry in self._entries]
        self.places: dict[str, list[int]] = defaultdict(list)
        for place, its_terms in enumerate(self._terms):
            for term in its_terms:
                self.places[term].append(place)

    def match(self, weights: Mapping[str, float]) -> float:
        """How much of a requirement the unit has; a term in a name counts double."""
        return sum(
            weight * math.log1p(len(places)) * (1 + (self._entries[places[0]].field in NAMES))
            for term, weight in weights.items()
            if (places := self.places.get(term))
        )

    def explain(self, weights: Mapping[str, float], spellings: Mapping[str, str]) -> list[str]:
        """The few entries that hold most of the requirement, each adding words to those before."""
        left = {term: weight for term, weight in weights.items() if term in self.places}
        reasons: list[str] = []
        least = 0.0
        while left and len(reasons) < SHOWN_PLACES:
            held: dict[int, float] = defaultdict(float)
            for term, weight in left.items():
                for place in self.places[term]:
                    held[place] += weight
            best = max(held, key=lambda place: (held[place] * self._telling(place), -place))
            if held[best] < least:
                break
            least = least or SLIGHT * held[best]
            words = [
                f'"{spellings[t]}"' for t in self._terms[best] if left.pop(t, None) is not None
            ]
            reasons.append(f"{', '.join(words[:8])} in {_where(self._entries[best])}")
        return reasons

    def _telling(self, place: int) -> float:
        """A long comment holds many words by chance."""
        return (1 + (self._entries[place].field in NAMES)) / math.log(10 + len(self._terms[place]))


def _where(entry: Entry) -> str:
    return f"{PLACES[entry.field].format(entry.text)} (line {entry.line})"
