"""The service: judge each shortlisted pair, and score a finding by its rule's record."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product

from reqgraph.kg.keys import told_apart
from reqgraph.kg.links import FACTS, Link
from reqgraph.kg.store import Graph, requirements_of, schema_of
from reqgraph.ontology.batch import Batch, Claim, Node
from reqgraph.progress import Progress
from reqgraph.services.cache import Cache
from reqgraph.services.conflict.clashes import Finding, clash
from reqgraph.services.conflict.items import Item, closeness, read_items, shortlist
from reqgraph.services.conflict.likeness import likeness
from reqgraph.services.depend.cues import mentions
from reqgraph.services.service import CONFLICT, Options

# Each rule's share of right proposals in docs/conflicts.md, lowered where the pairs were made up.
CHANCES = {
    "opposite polarity": 0.9,
    "a case of a ban": 0.5,
    "opposite outcomes": 0.85,
    "clashing permissions": 0.8,
    "ranges do not meet": 0.9,
    "different values": 0.7,
    "same text": 0.9,
    "same meaning": 0.8,
    "same text under another title": 0.2,
    "one says more": 0.45,
    "reworded": 0.3,
    "alike but for these words": 0.1,
}
PRIOR_DECISIONS = 5  # after so many decisions on a rule, they weigh as much as its chance above
EXPLAINING = ("conflictsWith", "similarTo", "refines", "isPartOf")

Found = tuple[Node, Node, Finding]


def propose(graph: Graph, options: Options, progress: Progress) -> Batch:
    step, schema = "Comparing requirements", schema_of(graph)
    progress(step, 0, 3)
    nodes = requirements_of(graph)
    links = graph.links(relations=EXPLAINING, statuses=[*FACTS, "rejected"])
    facts = [link for link in links if link.status in FACTS]
    parents = {k.source: k.target for k in facts if k.relation == "isPartOf"}
    items = read_items(nodes, parents, Cache(options.cache))
    progress(step, 1, 3)
    derived = graph.links(relations=schema.below("derivedFrom"), statuses=[*FACTS, "proposed"])
    conflicts, duplicates = _judge(items, derived)
    progress(step, 2, 3)
    chances = _chances(links)
    # `refine` and `depend` speak for these pairs.
    refining = graph.links(relations=["refines"], statuses=["proposed", "rejected"])
    linked = {frozenset((link.source, link.target)) for link in (*facts, *refining)}
    linked |= {frozenset(nodes[at].uri for at in cue[:2]) for cue in mentions(nodes)}
    duplicates = [d for d in duplicates if frozenset((d[0].uri, d[1].uri)) not in linked]
    found = {"conflictsWith": conflicts, "similarTo": list(_spanning(duplicates, facts, nodes))}
    keys = told_apart(nodes)
    claims = [
        Claim(
            one.uri,
            relation,
            other.uri,
            _evidence(keys[one.uri], keys[other.uri], finding),
            chances[finding.rule],
        )
        for relation, pairs in found.items()
        for one, other, finding in pairs
    ]
    progress(step, 3, 3)
    return Batch(links=claims)


def _judge(items: list[Item], derivations: list[Link]) -> tuple[list[Found], list[Found]]:
    conflicts: list[Found] = []
    duplicates = [found for item in items for found in _copies(item.nodes)]
    pairs = shortlist(items, derivations)
    if not len(pairs):
        return conflicts, duplicates
    for (first, second), cosine, rival in zip(
        pairs.tolist(), *closeness(items, pairs), strict=True
    ):
        one, other = items[first], items[second]
        if one.scope and other.scope and one.scope != other.scope:
            continue
        clashes = (clash(*demands) for demands in product(one.demands, other.demands))
        if one.parent == other.parent and (finding := next(filter(None, clashes), None)):
            # Every copy is named, but against one copy of the other side.
            conflicts += [(node, other.nodes[0], finding) for node in one.nodes]
            conflicts += [(one.nodes[0], node, finding) for node in other.nodes[1:]]
        elif finding := likeness(one, other, cosine, rival):
            duplicates.append((one.nodes[0], other.nodes[0], finding))
    return conflicts, duplicates


def _copies(nodes: list[Node]) -> Iterator[Found]:
    first: dict[str, Node] = {}
    for node in nodes:
        original = first.setdefault(node.text("title").casefold(), node)
        if original is not node:
            yield original, node, Finding("same text", "", "")
        elif node is not nodes[0]:
            titles = (f'the title "{n.text("title")}"' for n in (nodes[0], node))
            yield nodes[0], node, Finding("same text under another title", *titles)


def _spanning(duplicates: list[Found], facts: list[Link], nodes: list[Node]) -> Iterator[Found]:
    """Only as many links as join each group of duplicates."""
    # SciPy's DisjointSet takes longer to import than the whole service takes on a usual project.
    groups = {node.uri: {node.uri} for node in nodes}

    def join(one: str, other: str) -> bool:
        small, large = sorted((groups[one], groups[other]), key=len)
        if small is large:
            return False
        large |= small
        groups.update(dict.fromkeys(small, large))
        return True

    for link in facts:
        if link.relation == "similarTo" and link.source in groups and link.target in groups:
            join(link.source, link.target)
    return (found for found in duplicates if join(found[0].uri, found[1].uri))


def _evidence(ours: str, theirs: str, finding: Finding) -> str:
    """It starts with the rule's name, by which `_chances` knows a decided proposal."""
    if finding.first == finding.second:
        return f"{finding.rule}: {ours} and {theirs} have the same words"
    return f"{finding.rule}: {ours} has {finding.first}; {theirs} has {finding.second}"


def _chances(links: Iterable[Link]) -> dict[str, float]:
    decided = Counter(
        (link.evidence.partition(":")[0], link.verdict)
        for link in links
        if link.service == CONFLICT.name
    )
    return {
        rule: round(
            (decided[rule, "approved"] + PRIOR_DECISIONS * chance)
            / (decided[rule, "approved"] + decided[rule, "rejected"] + PRIOR_DECISIONS),
            3,
        )
        for rule, chance in CHANCES.items()
    }
