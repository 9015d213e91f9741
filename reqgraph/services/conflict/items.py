"""The requirements as distinct wordings, and the shortlist of pairs among them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reqgraph.kg.links import Link
from reqgraph.ontology.batch import Node, meaning_digest
from reqgraph.services.cache import Cache
from reqgraph.services.conflict.demands import Demand, demands
from reqgraph.services.conflict.lexicon import Terms, terms
from reqgraph.services.depend.context import CROWD
from reqgraph.services.ranking.pairs import Pairs, nearest
from reqgraph.services.statement.sentences import MODAL, STORY, heading, sentences
from reqgraph.services.text.vectors import Array, Matrix, Vocabulary, rarity, unit

NEIGHBOURS = 10  # for each sentence, itself included
TITLE_WORDS = 8  # up to here, a text with no modal takes its meaning from its parent
COMPONENT = re.compile(r"\[([^\]]{1,30})\]|([^\W\d]{1,12}):\s")


class Item(NamedTuple):
    """One wording, and the requirements that have it. Items of two scopes are never compared."""

    nodes: list[Node]
    text: str
    scope: str
    parent: str
    demands: list[Demand]
    terms: Terms
    remarks: Terms  # of the sentences that demand nothing
    title: Terms


def read_items(nodes: Iterable[Node], parents: dict[str, str], cache: Cache) -> list[Item]:
    groups = defaultdict(list)
    for node in nodes:
        text = node.text("text")
        bare = len(text.split()) <= TITLE_WORDS and not (MODAL.search(text) or STORY.match(text))
        component = COMPONENT.match(_title(node))
        scope = component[0].casefold() if component else ""
        groups[meaning_digest(text), scope, parents.get(node.uri, "") if bare else ""].append(node)
    wordings = [(group[0].text("text"), _title(group[0])) for group in groups.values()]
    read = cache.each("demands", _read, wordings)
    return [
        Item(group, group[0].text("text"), scope, parent, *parts)
        for ((_, scope, parent), group), parts in zip(groups.items(), read, strict=True)
    ]


def _title(node: Node) -> str:
    return node.text("title") or heading(node.text("text")).strip()


def _read(wording: tuple[str, str]) -> tuple[list[Demand], Terms, Terms, Terms]:
    text, title = wording
    found = demands(text)
    binding = {demand.sentence for demand in found}
    body = text.removeprefix(heading(text))
    remarks = " ".join(sentence for _, sentence in sentences(body) if sentence not in binding)
    return found, terms(text), terms(remarks), terms(title)


def _vectors(documents: Sequence[Sequence[str]]) -> Matrix:
    counts = Vocabulary(documents).counts(documents)
    return unit(counts, rarity(counts))


def shortlist(items: Sequence[Item], derivations: Iterable[Link]) -> Array:
    """Rows of two places, the lower first. Sentences are matched, since a text may be long."""
    owners = np.array([at for at, item in enumerate(items) for _ in item.demands], np.int64)
    pairs = np.array(list(_of_one_review(items, derivations)), np.int64).reshape(-1, 2)
    rows = _vectors([list(demand.words) for item in items for demand in item.demands])
    near = Pairs.of(nearest(rows, rows.T, NEIGHBOURS))
    pairs = np.vstack([pairs, np.column_stack([owners[near.rows], owners[near.columns]])])
    return np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1), axis=0)


def _of_one_review(items: Sequence[Item], links: Iterable[Link]) -> Iterator[tuple[int, int]]:
    places = {node.uri: at for at, item in enumerate(items) for node in item.nodes}
    drawn = defaultdict(set)
    for link in links:
        if link.source in places:
            drawn[link.target].add(places[link.source])
    for group in drawn.values():
        if len(group) <= CROWD:
            yield from combinations(group, 2)


def closeness(items: Sequence[Item], pairs: Array) -> tuple[Array, Array]:
    """Each pair's cosine, and the highest that either of the two has with a third item."""
    rows = _vectors([list(item.terms) for item in items])
    cosines = rows[pairs[:, 0]].multiply(rows[pairs[:, 1]]).sum(axis=1)
    ends, values = pairs.ravel(), np.repeat(cosines, 2)
    order = np.lexsort((-values, ends))
    leads = np.diff(ends[order], prepend=-1) != 0
    best, second = np.zeros((2, len(items)))
    best[ends[order[leads]]] = values[order[leads]]
    np.maximum.at(second, ends[order[~leads]], values[order[~leads]])
    rivals = np.where(values < best[ends], best[ends], second[ends])
    return cosines, rivals.reshape(-1, 2).max(axis=1)
