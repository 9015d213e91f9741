"""Labelled pairs to learn from: the project's links and decisions, or the rows of a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from random import Random
from typing import NamedTuple

import numpy as np

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, requirements_of, schema_of
from reqgraph.ontology.batch import Node, made_key, meaning_digest, node_uri, wording
from reqgraph.ontology.schema import Schema, read_schema
from reqgraph.services.pairs.backbone import WORDS
from reqgraph.services.pairs.shortlist import Pair, shortlist
from reqgraph.services.service import DEPEND, Learning, PairRow
from reqgraph.services.text.terms import UNSPACED
from reqgraph.services.text.vectors import Array
from reqgraph.services.training.models import SEED

INDEPENDENT = "independent"
FEWEST_LINKS, FEWEST_SOURCES = 10, 5  # two links for each of the five inner folds
DRAWN = 2  # independent pairs for each link, from the shortlist and again from outside it
MOST_PAIRS = 5_000  # the time of the kernel models grows with its square


class Labelled(NamedTuple):
    """Each label reads `rows[i] label columns[i]`. `weights` says how many pairs of the shortlist
    an example stands for, which undoes the sampling of independent pairs."""

    rows: Array
    columns: Array
    labels: Array
    weights: Array

    def take(self, places: Array) -> "Labelled":
        return Labelled(*(values[places] for values in self))

    def ends(self) -> list[Pair]:
        return [*zip(self.rows.tolist(), self.columns.tolist(), strict=True)]

    def without(self, pairs: Iterable[Pair]) -> "Labelled":
        gone = set(pairs)
        return self.take(np.array([pair not in gone for pair in self.ends()], bool))

    def joined(self, other: "Labelled") -> "Labelled":
        """Where both have a pair, the other's label counts."""
        return Labelled(*map(np.concatenate, zip(self.without(other.ends()), other, strict=True)))


class Examples(NamedTuple):
    """The project's requirements come first in `nodes`, then the texts that only a table has.
    `open` is the shortlist of the project's pairs that nobody has decided on."""

    nodes: list[Node]
    pairs: Labelled
    links: list[Pair]
    open: list[Pair]
    skipped: list[tuple[str, str]]
    notes: list[str]


def read_examples(graph: Graph | None, learning: Learning, most: int = MOST_PAIRS) -> Examples:
    table = learning.pairs
    schema = schema_of(graph) if graph else read_schema()
    own = requirements_of(graph) if graph else []
    decided = _decided(graph, own) if graph else {}
    nodes, labels, skipped = (own, decided, []) if table is None else _tabled(schema, own, table)
    skipped += learning.skipped
    links = [pair for pair, label in labels.items() if label != INDEPENDENT]
    if len(links) < FEWEST_LINKS or len({row for row, _ in links}) < FEWEST_SOURCES:
        fix = "Approve proposals of the default method, import links, or give a table of pairs."
        why = f" Skipped {len(skipped):,} rows; {': '.join(skipped[0])}" if skipped else ""
        raise ReqgraphError(
            f"There are too few links to learn from: {len(links)}, from "
            f"{len({row for row, _ in links})} requirements. It takes {FEWEST_LINKS}, from "
            f"{FEWEST_SOURCES} requirements. {fix if table is None else 'Label more pairs.'}{why}"
        )
    listed, notes = shortlist(graph, own, links) if own else set(), []
    weights = dict.fromkeys(labels, 1.0)
    if table is None or len(links) == len(labels):
        pool = listed if len(nodes) == len(own) else shortlist(graph, nodes, links)
        weights = {pair: float(pair in pool) for pair in labels}
        weights |= _drawn(schema, labels, links, pool, len(nodes))
        notes.append(
            f"{len(weights) - len(labels):,} unlinked pairs of the requirements that have a link "
            "or a decision were drawn, and taken to be independent."
        )
    elif len(labels) - len(links) < FEWEST_LINKS:
        raise ReqgraphError(
            f"The table has {len(labels) - len(links)} independent pairs. Give {FEWEST_LINKS} or "
            "more, or none to have them drawn."
        )
    if len(kept := sorted(weights)) > most:
        notes.append(f"Of {len(kept):,} pairs, a random {most:,} were used.")
        kept = sorted(Random(SEED).sample(kept, most))
    rows, columns = np.array(kept).T
    names = np.array([labels.get(pair, INDEPENDENT) for pair in kept])
    pairs = Labelled(rows, columns, names, np.array([weights[pair] for pair in kept]))
    listed -= {pair for pair, label in (decided | labels).items() if label == INDEPENDENT}
    listed -= _related(graph, own) if graph else set()
    return Examples(nodes, pairs, links, sorted(listed), skipped, notes)


def answered(examples: Examples, answers: Mapping[tuple[str, str], bool]) -> Labelled:
    """Yes and no on pairs of URIs. A yes names no kind of dependency, so it gets the commonest."""
    places = {node.uri: at for at, node in enumerate(examples.nodes)}
    kinds = Counter(
        k for k in examples.pairs.labels.tolist() if k in read_schema().below("dependsOn")
    )
    yes = max(kinds, key=kinds.__getitem__, default="dependsOn")
    rows, columns = np.array([(places[a], places[b]) for a, b in answers], int).reshape(-1, 2).T
    labels = np.where([*answers.values()], yes, INDEPENDENT)
    return Labelled(rows, columns, labels, np.ones(len(rows)))


def link_named(schema: Schema, label: str) -> tuple[str, bool]:
    """The relation that a table's label means, and whether it runs from the second to the first."""
    word = label.lower().removesuffix(".0")
    if word in WORDS["independent"]:
        return INDEPENDENT, False
    if paper := WORDS["types"].get(word):
        return paper["relation"], paper["turned"]
    try:
        if (found := schema.read_relation(label))[0] in DEPEND.proposes:
            return found
    except ReqgraphError:
        pass
    raise ReqgraphError(f"{label!r} is none of {INDEPENDENT}, {', '.join(DEPEND.proposes)}.")


def _decided(graph: Graph, nodes: Sequence[Node]) -> dict[Pair, str]:
    """A fact outranks a rejection of another kind of link, and a kind outranks `dependsOn`."""
    places = {node.uri: at for at, node in enumerate(nodes)}
    links = graph.links(relations=DEPEND.proposes, statuses=[*FACTS, "rejected"])
    links.sort(key=lambda link: (link.status in FACTS, link.relation != "dependsOn"))
    return {
        (places[k.source], places[k.target]): k.relation if k.status in FACTS else INDEPENDENT
        for k in links
        if k.source in places and k.target in places and k.source != k.target
    }


def _related(graph: Graph, nodes: Sequence[Node]) -> set[Pair]:
    """Pairs that are linked, or proposed by another service, need no dependency beside that."""
    places = {node.uri: at for at, node in enumerate(nodes)}
    kinds = [*schema_of(graph).below("requirementRelation"), "isPartOf"]
    return {
        (places[one], places[other])
        for link in graph.links(relations=kinds, statuses=["proposed", *FACTS])
        if link.status in FACTS or link.service != DEPEND.name
        for one, other in permutations((link.source, link.target))
        if one in places and other in places
    }


def _tabled(
    schema: Schema, own: Sequence[Node], table: Sequence[PairRow]
) -> tuple[list[Node], dict[Pair, str], list[tuple[str, str]]]:
    nodes, keys = list(own), defaultdict(list)
    texts = {meaning_digest(node.text("text")): at for at, node in enumerate(own)}
    for at, node in enumerate(own):
        for key in (node.id, f"{node.source}:{node.id}"):
            keys[key].append(at)

    def place(cell: str) -> int:
        if len(named := keys.get(cell, [])) == 1:
            return named[0]
        if named:
            raise ReqgraphError(f"{cell} is the key of several requirements; write SOURCE:KEY.")
        if not re.search(rf"[\s{UNSPACED}]", cell):
            raise ReqgraphError(f"{cell!r} is neither a sentence nor a key in the project.")
        if (meaning := meaning_digest(cell)) not in texts:
            texts[meaning], key = len(nodes), made_key("Requirement", meaning)
            uri = node_uri("", "pairs", meaning)
            nodes.append(Node(uri, "Requirement", key, properties={"text": cell}))
        return texts[meaning]

    links: dict[Pair, str] = {}
    apart, skipped = [], []
    for where, first, second, label in table:
        try:
            relation, turned = link_named(schema, label)
            one, other = place(first), place(second)
            if one == other:
                raise ReqgraphError("it pairs a requirement with itself.")
            pair = (other, one) if turned else (one, other)
            if relation == INDEPENDENT:
                apart.append(pair)
            elif _symmetric(schema, relation) and links.get(pair[::-1]) == relation:
                continue
            elif links.setdefault(pair, relation) != relation:
                raise ReqgraphError(f"an earlier row says {links[pair]} of this pair.")
        except ReqgraphError as error:
            skipped.append((where, str(error)))
    # A link that was turned round takes its opposite's place, and hands that one its own.
    free = (pair[::-1] if pair in links else pair for pair in apart)
    taken = _taken(schema, links)
    return nodes, links | {pair: INDEPENDENT for pair in free if pair not in taken}, skipped


def _drawn(
    schema: Schema, labels: dict[Pair, str], links: list[Pair], listed: set[Pair], size: int
) -> dict[Pair, float]:
    """Pairs from outside the shortlist are needed too: without them, the links that lie outside it
    would teach that unlike requirements are linked. The opposite of each link teaches direction."""
    random, taken = Random(SEED), _taken(schema, labels)
    settled = {row for row, _ in labels}
    opposite = {pair[::-1] for pair in links} - taken
    inside = sorted(pair for pair in listed - taken - opposite if pair[0] in settled)
    near = random.sample(inside, min(len(inside), DRAWN * len(links)))
    rows = random.choices(sorted(settled), k=DRAWN * len(links))
    far = {(row, (row + random.randrange(1, size)) % size) for row in rows} - listed - taken
    weights = {pair: float(pair in listed) for pair in far | opposite}
    return weights | {pair: len(inside) / len(near) for pair in near}


def _taken(schema: Schema, labels: dict[Pair, str]) -> set[Pair]:
    return {*labels} | {pair[::-1] for pair, label in labels.items() if _symmetric(schema, label)}


def _symmetric(schema: Schema, label: str) -> bool:
    return label != INDEPENDENT and schema.relations[label].symmetric


def texts_of(examples: Examples) -> list[str]:
    return [wording(node) for node in examples.nodes]
