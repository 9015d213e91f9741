"""Which stored node each node of a new version is."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from reqgraph.ontology.batch import MADE_KEY, Batch, Claim, Mention, Node, file_order

Likeness = Callable[[Node], Hashable]
Stated = TypeVar("Stated", Claim, Mention)

REVISION = re.compile(r"~\d+$")  # of an OpenFastTrace item
NUMBERING = re.compile(r"\d+($|\W)")
SHIFTED = 3  # texts that show keys such as FR-3 to be a numbering; two may be a swap


class _Matching:
    """Pairs each new node with at most one stored node, live ones before retired ones."""

    def __init__(self, stored: Iterable[Node], nodes: Iterable[Node]) -> None:
        self.old = {n.uri: n for n in sorted(stored, key=lambda n: (n.retired, file_order(n)))}
        self.new = {node.uri: node for node in nodes}
        self.found: dict[str, Node] = {}

    def alike(
        self, likeness: Likeness, new_likeness: Likeness | None = None, *, unique: bool = False
    ) -> list[tuple[Node, Node]]:
        olds, news = defaultdict(list), defaultdict(list)
        for node in self.old.values() if self.new else ():
            olds[likeness(node)].append(node)
        for node in self.new.values() if self.old else ():
            news[(new_likeness or likeness)(node)].append(node)
        return [
            pair
            for key in news
            if not unique or len(olds[key]) == len(news[key]) == 1
            for pair in zip(olds[key], news[key], strict=False)
        ]

    def take(self, pairs: Iterable[tuple[Node, Node]]) -> None:
        for old, new in pairs:
            self.found[self.new.pop(new.uri).uri] = self.old.pop(old.uri)


def carry_over(batch: Batch, stored: list[Node], outline: Iterable[Claim] = ()) -> Batch:
    """Give each node the URI that it had, also when it moved, was renumbered, or has no key and
    was reworded. `outline` has the stored nodes' `isPartOf` links."""
    if not stored:
        return batch
    matching = _Matching(stored, batch.nodes)
    reworded = _match(
        matching,
        _with_parent(stored, outline),
        _with_parent(batch.nodes, [*batch.links, *batch.mentions]),
    )
    taken, nodes = {node.uri for node in stored}, []
    keys = {node.id for node in matching.found.values()}
    for node in batch.nodes:
        uri, key = node.uri, node.id
        if old := matching.found.get(node.uri):
            uri, key = old.uri, old.id if _keyless(old) and _keyless(node) else key
        else:
            while uri in taken:
                uri += "+"
            repeat = 1
            while _keyless(node) and key in keys:
                key = f"{node.id[:10]}-{(repeat := repeat + 1)}"
            taken.add(uri)
            keys.add(key)
        nodes.append(node if (uri, key) == (node.uri, node.id) else node._replace(uri=uri, id=key))
    uris = {a.uri: b.uri for a, b in zip(batch.nodes, nodes, strict=True) if a.uri != b.uri}
    notes = [f"Known by their wording alone, as earlier items: {reworded:,}"] * bool(reworded)
    if not uris:
        return replace(batch, nodes=nodes, notes=batch.notes + notes)
    links, mentions = _renamed(batch.links, uris), _renamed(batch.mentions, uris)
    return replace(batch, nodes=nodes, links=links, mentions=mentions, notes=batch.notes + notes)


def _renamed(links: list[Stated], uris: Mapping[str, str]) -> list[Stated]:
    return [
        k._replace(source=uris.get(k.source, k.source), target=uris.get(k.target, k.target))
        for k in links
    ]


def _match(matching: _Matching, old_place: Likeness, new_place: Likeness) -> int:
    """Returns how many nodes are paired only by similar words."""
    everything = list(matching.new.values())
    alike, take = matching.alike, matching.take
    shared = _shared_keys(matching.old.values()) | _shared_keys(everything)

    def loose(node: Node) -> bool:
        return _keyless(node) or (node.part, node.id) in shared

    def name(node: Node) -> str:
        return node.digest if loose(node) else _key(node)

    take(alike(old_place, new_place))
    take(alike(lambda node: (_key(node), node.kind, node.part, node.digest)))
    take(alike(lambda node: (_key(node), node.kind, node.digest), unique=True))
    same = alike(lambda node: (node.kind, node.digest), unique=True)
    take(pair for pair in same if any(map(loose, pair)))
    rekeyed = [(old, new) for old, new in same if _item(old) and not (loose(old) or loose(new))]
    shifted = len(rekeyed) >= SHIFTED
    moved = [pair for pair in rekeyed if shifted or all(NUMBERING.match(n.id) for n in pair)]
    take(moved)
    # Keys are trusted, until they are seen to have shifted.
    old, new = (
        [
            node
            for node in nodes.values()
            if not node.retired
            and _item(node)
            and (loose(node) or shifted or (moved and NUMBERING.match(node.id)))
        ]
        for nodes in (matching.old, matching.new)
    )
    similar = []
    if old and new:
        from reqgraph.project.sources.likeness import rewordings

        take(similar := list(rewordings(old, new, everything)))
    take(alike(lambda node: (name(node), node.kind, node.part)))
    take(alike(lambda node: (name(node), node.kind), unique=True))
    # Code's id holds its path or package, so code that moved is known by its name.
    take(alike(lambda n: (n.text("name") or name(n), n.kind, n.digest), unique=True))
    take(alike(lambda n: (n.digest if n.text("path") else name(n), n.kind), unique=True))
    take(alike(lambda n: (n.text("name") or name(n), n.kind), unique=True))
    return len(similar)


def _with_parent(nodes: list[Node], links: Iterable[Claim | Mention]) -> Likeness:
    """Tells apart items that have the same text under different parents."""
    digests = {node.uri: node.digest for node in nodes}
    parents = {k.source: digests.get(k.target) for k in links if k.relation == "isPartOf"}
    return lambda node: (_key(node), node.kind, node.part, node.digest, parents.get(node.uri))


def _shared_keys(nodes: Iterable[Node]) -> set[tuple[str, str]]:
    """A key that several rows of a sheet have, such as TBD, says nothing of which is which."""
    uses = Counter((node.part, node.id) for node in nodes if _item(node) and not node.retired)
    return {key for key, count in uses.items() if count > 1}


def _item(node: Node) -> bool:
    return "row" in node.properties and node.kind != "Review"


def _keyless(node: Node) -> bool:
    return bool(MADE_KEY.fullmatch(node.id))


def _key(node: Node) -> str:
    return "" if _keyless(node) else REVISION.sub("", node.id)
