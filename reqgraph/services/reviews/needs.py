"""The needs in the informative sentences: those that a requirement covers, and new ones."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import orjson

from reqgraph.ontology.batch import Node
from reqgraph.services.cache import Cache
from reqgraph.services.reviews.clusters import cluster
from reqgraph.services.reviews.matching import Matches, match, terms_of
from reqgraph.services.reviews.reading import Read, request_first
from reqgraph.services.reviews.spans import encoded
from reqgraph.services.reviews.wording import (
    content_words,
    statement,
    stems_of,
    theme,
    worded,
)
from reqgraph.services.text.encoder import Encoder, unpack
from reqgraph.services.text.vectors import Array, Matrix, Vocabulary, rarity, unit

TYPICAL = 30  # sentences of a need that its wording is chosen from
QUOTES = 8
LARGEST = 200  # groups that are worded; the rest are too small to be offered
COVERED = 0.3  # mean chance for one requirement at which a whole group is about it
SAME = 0.8  # cosine of two groups' mean vectors from which they are one need

Why = tuple[float, str]
"""A link's score and evidence."""


class Need(NamedTuple):
    """`reviews` has each one's place. `clear`: a lone sentence states it beyond doubt."""

    text: str
    intent: str
    reviews: dict[int, Why]
    quotes: list[str]
    features: list[str]
    centre: Array
    clear: bool


class _Grouped(NamedTuple):
    """`general` has the places of the sentences under each theme, and `places` those of the rest.
    `terms` are the latter's, and `groups` index them."""

    general: dict[str, list[int]]
    places: list[int]
    terms: list[list[str]]
    groups: list[list[int]]


def find_needs(
    read: Read, requirements: Sequence[Node], encoder: Encoder, cache: Cache
) -> tuple[list[Need], dict[tuple[int, int], Why]]:
    """The new needs, largest first, and the links by the places of requirement and review."""
    ambient = set(read.ambient)
    grouped = cache.whole(
        "reviews-grouped", _Grouped, lambda: _group(read, ambient), read.texts, read.ambient
    )
    groups, covered = _uncovered(read, grouped, requirements, encoder)
    groups = sorted(groups, key=lambda group: -_size(read, group))[:LARGEST]
    cases = [([read.texts[at] for at in g[:TYPICAL]], _intent(read, g)) for g in groups]

    def word(case: tuple[list[str], str]) -> str | None:
        return statement(*case, ambient)

    texts = cache.each("reviews-worded", word, cases, read.ambient)
    alike = defaultdict(list, {text: [np.array(group)] for text, group in grouped.general.items()})
    for group, text in zip(groups, texts, strict=True):
        if text:
            alike[text].append(group)
    needs = [_need(read, text, np.concatenate(groups)) for text, groups in alike.items()]
    return sorted(needs, key=lambda need: -len(need.reviews)), covered


def _group(read: Read, ambient: set[str]) -> _Grouped:
    # Left among the rest, "it does not work" would draw all kinds of fault into one group.
    general = defaultdict(list)
    for place, text in enumerate(read.texts):
        general[theme(text, ambient) or ""].append(place)
    places = general.pop("", [])
    texts = [read.texts[at] for at in places]
    groups = cluster(read.vectors[places], _words(texts, ambient)) if places else []
    return _Grouped(general, places, terms_of(texts), [group.tolist() for group in groups])


def _uncovered(
    read: Read, grouped: _Grouped, requirements: Sequence[Node], encoder: Encoder
) -> tuple[list[Array], dict[tuple[int, int], Why]]:
    """The groups of sentences that no requirement covers, and the links for the others."""
    if not len(places := np.array(grouped.places, int)):
        return [], {}
    matches = Matches(np.zeros(len(places), int), np.zeros(len(places)))
    if requirements:
        wanted = [" ".join(filter(None, (n.text("title"), n.text("text")))) for n in requirements]
        matches = match(grouped.terms, read.vectors[places], wanted, encoder.vectors(wanted))
    covered: dict[tuple[int, int], Why] = {}
    groups = []
    bests, chances = matches.best.tolist(), matches.chances.tolist()
    for group in grouped.groups:
        support = np.bincount(matches.best[group], matches.chances[group])
        top = int(support.argmax())
        together = share if (share := float(support[top]) / len(group)) > COVERED else 0
        for at in group:
            best, chance, place = bests[at], chances[at], grouped.places[at]
            if together and (best == top or chance < 0.5):
                best, chance = top, max(together, chance * (best == top))
            if together or (chance > 0.5 and len(group) < 3) or chance > 0.8:
                why = chance, _says(read.texts[place])
                for review in read.reviews[place]:
                    covered[best, review] = max(why, covered.get((best, review), why))
        if not together:
            groups.append(places[group])
    return groups, covered


def same_need(
    needs: Sequence[Need], earlier: Sequence[Node], decided: Collection[str], encoder: Encoder
) -> list[str | None]:
    """The key that each need had. A decided one is known by its quotes, however reviews regroup."""
    if not needs or not earlier:
        return [None] * len(needs)
    quotes = [orjson.loads(node.text("quotes") or "[]") or [node.text("text")] for node in earlier]
    # Quotes are sentences of reviews, so as such they have been encoded already.
    vectors = unpack(encoded([quote for listed in quotes for quote in listed], encoder))[0]
    centres = [_centre(rows) for rows in np.split(vectors, np.cumsum(list(map(len, quotes)))[:-1])]
    closeness = np.array([need.centre for need in needs]) @ np.array(centres).T
    sayings = [[*map(_says, listed)] for listed in quotes]
    keys: list[str | None] = []
    for need, row in zip(needs, closeness, strict=True):
        said = {why[1] for why in need.reviews.values()}
        shared = [sum(map(said.__contains__, listed)) / len(listed) for listed in sayings]
        options = [
            (node.id in decided, share + close, node.id)
            for node, share, close in zip(earlier, shared, row, strict=True)
            if (close >= SAME or (share >= 0.5 and close > 0.6))
            and (node.id in decided or node.id not in keys)
        ]
        keys.append(max(options)[2] if options else None)
    return keys


def _size(read: Read, group: Array) -> int:
    return len({review for place in group for review in read.reviews[place]})


def _intent(read: Read, group: Array) -> str:
    each = read.chances_of(group)
    mean = each._replace(table=each.table.mean(axis=0, keepdims=True))
    ranks = request_first(mean)[0] * (np.array(mean.classes) != "other")
    return mean.classes[int(ranks.argmax())]


def _need(read: Read, wording: str, group: Array) -> Need:
    texts, vectors = [read.texts[at] for at in group], read.vectors[group]
    asks = 1 - float(read.chances_of(group).of("other").mean())
    centre = _centre(vectors[:QUOTES])
    reviews: dict[int, Why] = {}
    for place, text, closeness in zip(group, texts, (vectors @ centre).tolist(), strict=True):
        for review in read.reviews[place]:
            reviews.setdefault(review, (min(max(closeness, 0), asks), _says(text)))
    named = Counter(f.lower() for at in group for f in read.features[at] if content_words(f))
    features = [name for name, count in named.most_common(3) if count > 1 or len(group) < 4]
    clear = asks > 0.8 and worded(texts[0]) is not None
    quotes = [text[:200] for text in texts[:QUOTES]]
    return Need(wording, _intent(read, group), reviews, quotes, features, centre, clear)


def _says(sentence: str) -> str:
    return f'the review says "{sentence[:200]}"'


def _words(texts: Sequence[str], ambient: set[str]) -> Matrix:
    documents = [sorted(stems_of(text) - ambient) for text in texts]
    counts = Vocabulary(documents).counts(documents)
    return unit(counts, rarity(counts))


def _centre(vectors: Array) -> Array:
    total: Array = vectors.sum(axis=0)
    total /= np.linalg.norm(total) + 1e-9
    return total
