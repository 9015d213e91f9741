"""The AOC-poset of a formal context: only the concepts that introduce an object or an attribute."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from concepts import Context

from reqgraph.ontology.batch import Batch, Claim, Node, digest, node_uri

MOST_CELLS = 10_000_000  # `concepts` holds a context as a full table

Incidence = Collection[tuple[str, str]]


class Concept(NamedTuple):
    """What the concept introduces, and the places of the concepts directly above it."""

    objects: list[str]
    attributes: list[str]
    parents: list[int]


def aoc_poset(
    objects: Sequence[str], attributes: Sequence[str], incidence: Incidence
) -> list[Concept] | None:
    """The concepts, each after those above it. None if the context is too large."""
    rows, columns = _alike(objects, incidence), _alike(attributes, [(a, o) for o, a in incidence])
    if len(rows) * len(columns) > MOST_CELLS:
        return None
    cells = set(incidence)
    context = Context(
        [f"object {name}" for name in rows],
        [f"attribute {name}" for name in columns],
        [[(row, column) in cells for column in columns] for row in rows],
    )
    by_extent: dict[int, Concept] = defaultdict(lambda: Concept([], [], []))
    for name, group in rows.items():
        extent, _ = context.__getitem__([f"object {name}"], raw=True)
        by_extent[int(extent)].objects.extend(group)
    for name, group in columns.items():
        by_extent[int(context.extension([f"attribute {name}"], raw=True))].attributes.extend(group)
    extents = sorted(by_extent, key=lambda extent: (-extent.bit_count(), extent))
    above: list[set[int]] = []
    for place, extent in enumerate(extents):
        above.append({other for other in range(place) if extents[other] & extent == extent})
        indirect = set().union(*(above[other] for other in above[place]))
        by_extent[extent].parents.extend(sorted(above[place] - indirect))
    return [by_extent[extent] for extent in extents]


def add_poset(
    batch: Batch,
    service: str,
    method: str,
    requirements: Sequence[Node],
    code: Sequence[Node],
    links: Incidence,
) -> None:
    concepts = aoc_poset([node.uri for node in requirements], [node.uri for node in code], links)
    if concepts is None:
        batch.notes.append(f"No poset was built: its context has over {MOST_CELLS:,} cells.")
        return
    uris: list[str] = []
    for place, concept in enumerate(concepts):
        members = concept.objects + concept.attributes
        uri = node_uri("", service, digest(" ".join(members)))
        uris.append(uri)
        properties = {"method": method}
        batch.nodes.append(
            Node(uri, "Concept", f"{method}-{place}", part=service, properties=properties)
        )
        batch.links += [Claim(uri, "introduces", member) for member in members]
        batch.links += [Claim(uri, "subConceptOf", uris[parent]) for parent in concept.parents]


def _alike(names: Sequence[str], incidence: Incidence) -> Mapping[str, list[str]]:
    """Names with the same partners, under the first of them; they share a concept anyway."""
    partners, groups = defaultdict(set), defaultdict(list)
    for name, partner in incidence:
        partners[name].add(partner)
    for name in names:
        groups[frozenset(partners[name])].append(name)
    return {group[0]: group for group in groups.values()}
