"""The needs in the informative sentences: those that a requirement covers, and new ones."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import orjson

from reqgraph.ontology.batch import Node
from reqgraph.services.reviews.clusters import cluster
from reqgraph.services.reviews.matching import Matches, match
from reqgraph.services.reviews.reading import Read, request_first
from reqgraph.services.reviews.wording import (
    content_words,
    statement,
    stems_of,
    theme,
    worded,
)
from reqgraph.services.text.encoder import Encoder
from reqgraph.services.text.vectors import Array, Matrix, Vocabulary, rarity, unit

TYPICAL = 30  # sentences of a need that its wording is chosen from
QUOTES = 8
LARGEST = 200  # groups that are worded; the rest are too small to be offered
COVERED = 0.3  # mean chance for one requirement at which a whole group is about it
AMBIENT = 0.05  # share of the sentences that ask for nothing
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


def find_needs(
    read: Read, requirements: Sequence[Node], encoder: Encoder
) -> tuple[list[Need], dict[tuple[int, int], Why]]:
    """The new needs, largest first, and the links by the places of requirement and review."""
    ambient = _ambient(read)
    # Left among the rest, "it does not work" would draw all kinds of fault into one group.
    general = defaultdict(list)
    for place in read.asking:
        general[theme(read.sentences.texts[place], ambient)].append(place)
    groups, covered = _uncovered(
        read, np.array(general.pop(None, []), int), requirements, encoder, ambient
    )
    alike = defaultdict(list, {str(text): [np.array(group)] for text, group in general.items()})
    for group in sorted(groups, key=lambda group: -_size(read, group))[:LARGEST]:
        typical, intent = [read.sentences.texts[at] for at in group[:TYPICAL]], _intent(read, group)
        if text := statement(typical, intent, ambient):
            alike[text].append(group)
    needs = [_need(read, text, np.concatenate(groups)) for text, groups in alike.items()]
    return sorted(needs, key=lambda need: -len(need.reviews)), covered


def _uncovered(
    read: Read, places: Array, requirements: Sequence[Node], encoder: Encoder, ambient: set[str]
) -> tuple[list[Array], dict[tuple[int, int], Why]]:
    """The groups of sentences that no requirement covers, and the links for the others."""
    if not len(places):
        return [], {}
    texts, vectors = (
        [read.sentences.texts[at] for at in places],
        read.sentences.inputs.vectors[places],
    )
    matches = Matches(np.zeros(len(places), int), np.zeros(len(places)))
    if requirements:
        wanted = [" ".join(filter(None, (n.text("title"), n.text("text")))) for n in requirements]
        matches = match(texts, vectors, wanted, encoder.vectors(wanted))
    covered: dict[tuple[int, int], Why] = {}
    groups = []
    for group in cluster(vectors, _words(texts, ambient)):
        support = np.bincount(matches.best[group], matches.chances[group])
        together = support.max() / len(group) if support.max() / len(group) > COVERED else 0
        for at in group:
            best, chance = matches.best[at], matches.chances[at]
            if together and (best == support.argmax() or chance < 0.5):
                best, chance = support.argmax(), max(together, chance * (best == support.argmax()))
            if together or (chance > 0.5 and len(group) < 3) or chance > 0.8:
                for review in read.asking[places[at]]:
                    why = float(chance), _says(texts[at])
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
    vectors = encoder.vectors([quote for listed in quotes for quote in listed])
    centres = [_centre(rows) for rows in np.split(vectors, np.cumsum(list(map(len, quotes)))[:-1])]
    closeness = np.array([need.centre for need in needs]) @ np.array(centres).T
    keys: list[str | None] = []
    for need, row in zip(needs, closeness, strict=True):
        said = {why[1] for why in need.reviews.values()}
        shared = [sum(_says(quote) in said for quote in listed) / len(listed) for listed in quotes]
        options = [
            (node.id in decided, share + close, node.id)
            for node, share, close in zip(earlier, shared, row, strict=True)
            if (close >= SAME or (share >= 0.5 and close > 0.6))
            and (node.id in decided or node.id not in keys)
        ]
        keys.append(max(options)[2] if options else None)
    return keys


def _size(read: Read, group: Array) -> int:
    return len({review for place in group for review in read.asking[place]})


def _intent(read: Read, group: Array) -> str:
    mean = read.intents._replace(table=read.intents.table[group].mean(axis=0, keepdims=True))
    ranks = request_first(mean)[0] * (np.array(mean.classes) != "other")
    return mean.classes[int(ranks.argmax())]


def _need(read: Read, wording: str, group: Array) -> Need:
    sentences = read.sentences
    texts, vectors = [sentences.texts[at] for at in group], sentences.inputs.vectors[group]
    asks = 1 - float(read.intents._replace(table=read.intents.table[group]).of("other").mean())
    centre = _centre(vectors[:QUOTES])
    reviews: dict[int, Why] = {}
    for place, text, closeness in zip(group, texts, (vectors @ centre).tolist(), strict=True):
        for review in read.asking[place]:
            reviews.setdefault(review, (min(max(closeness, 0), asks), _says(text)))
    named = Counter(f.lower() for at in group for f in sentences.features[at] if content_words(f))
    features = [name for name, count in named.most_common(3) if count > 1 or len(group) < 4]
    clear = asks > 0.8 and worded(texts[0]) is not None
    quotes = [text[:200] for text in texts[:QUOTES]]
    return Need(wording, _intent(read, group), reviews, quotes, features, centre, clear)


def _says(sentence: str) -> str:
    return f'the review says "{sentence[:200]}"'


def _ambient(read: Read) -> set[str]:
    """Words such as the app's name, which praise uses as much as complaints do."""
    shares = []
    for asks in (False, True):
        texts = [
            text for at, text in enumerate(read.sentences.texts) if (at in read.asking) == asks
        ]
        texts = texts[:: len(texts) // 2_000 + 1]
        counts = Counter(stem for text in texts for stem in stems_of(text))
        shares.append({stem: n / len(texts) for stem, n in counts.items() if asks or n > 10})
    praise, complaints = shares
    return {s for s, share in praise.items() if share > max(AMBIENT, complaints.get(s, 0))}


def _words(texts: Sequence[str], ambient: set[str]) -> Matrix:
    documents = [sorted(stems_of(text) - ambient) for text in texts]
    counts = Vocabulary(documents).counts(documents)
    return unit(counts, rarity(counts))


def _centre(vectors: Array) -> Array:
    total: Array = vectors.sum(axis=0)
    total /= np.linalg.norm(total) + 1e-9
    return total
