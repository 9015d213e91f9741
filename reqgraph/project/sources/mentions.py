"""Turning what each source states by name into declared links, in whatever order things arrive."""

from collections.abc import Collection, Mapping
from itertools import product

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import FACTS, Link, new_link
from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Mention, Node, Problem, node_uri
from reqgraph.ontology.validation import link_fault
from reqgraph.project.names import Names, fault

Stated = dict[str, tuple[Link, str]]
"""By id, the links that a source states, each with the place where it does."""


def mention_list(source: str, mentions: Collection[Mention]) -> Node:
    packed = orjson.dumps([tuple(mention) for mention in mentions]).decode()
    uri = node_uri("", "mentions", source)
    return Node(uri, "MentionList", source, properties={"mentions": packed})


def declared_by(graph: Graph, sources: Collection[str]) -> dict[str, dict[str, Link]]:
    """Each source's links by id. No store has an index for that, so one pass serves them all."""
    declared: dict[str, dict[str, Link]] = {source: {} for source in sources}
    only = next(iter(sources)) if len(sources) == 1 else None
    for link in graph.links(statuses=[*FACTS, "rejected"], stated_in=only, retired=None):
        for source in link.stated_in.keys() & declared.keys():
            declared[source][link.id] = link
    return declared


def resolve(
    editor: Editor, names: Names, listed: Node, before: Mapping[str, Link], *, strict: bool
) -> tuple[Stated, list[Problem]]:
    """The links that a mention list states now, and why its other mentions make none.

    A link in `before` outlasts an end's retirement and the arrival of a second node with its name.
    When `strict`, any other name in a table that fits two nodes is an error.
    """
    schema = editor.schema
    kinds = {relation: rule.kinds for relation, rule in schema.relations.items()}
    stated: Stated = {}
    problems = []
    for start, relation, end, where, incidental in orjson.loads(listed.text("mentions")):
        if relation not in kinds:
            problems.append(Problem(where, f"{relation} is no longer a relation"))
            continue
        if incidental:
            sources = [node for node in names.exactly(start) if node.kind in kinds[relation][0]]
            if not sources:
                continue
        else:
            sources = names.find(start, kinds[relation][0])
        targets = names.find(end, kinds[relation][1])
        why = fault(start, sources) or fault(end, targets)
        if why is None:
            source, target = _live(sources), _live(targets)
            why = link_fault(schema, source, relation, target)
            pairs = [] if why else [(source, target)]
        else:
            pairs = [
                (source, target)
                for source, target in product(sources, targets)
                if new_link(schema, source.uri, relation, target.uri).id in before
            ]
            ambiguous = any(sum(not n.retired for n in nodes) > 1 for nodes in (sources, targets))
            gone = [node for pair in pairs for node in pair if node.retired]
            if pairs and (ambiguous or all(node.text("retiredBy") for node in gone)):
                why = None
            elif ambiguous and strict and sources and targets:
                raise ReqgraphError(f"{where}: {why}")
        for source, target in pairs:
            link = new_link(schema, source.uri, relation, target.uri)
            stated.setdefault(link.id, (link, where))
        if why:
            problems.append(Problem(where, why))
    return stated, problems


def with_doubts(source: str, stated: Stated, before: Mapping[str, Link]) -> Stated:
    """Where an unchanged mention now means another node, as after a renumbering, its link is
    suspect: it keeps the basis of the link that it replaces."""
    bases = {
        (link.stated_in[source], link.relation): link.stated_basis
        for link in before.values()
        if link.id not in stated and not link.retired
    }
    return (
        {
            i: (link._replace(stated_basis=bases.get((where, link.relation), "")), where)
            for i, (link, where) in stated.items()
        }
        if bases
        else stated
    )


def declare(editor: Editor, source: str, stated: Stated, before: Mapping[str, Link]) -> list[Link]:
    """Make `stated` all that `source` declares, in place of `before`. Returns those links."""
    stored = {**editor.stored_links(stated.keys() - before.keys()), **before}
    withdrawn = [
        link._replace(stated_in={s: at for s, at in link.stated_in.items() if s != source})
        for link in before.values()
        if link.id not in stated and not link.retired  # that waits until its end returns
    ]
    links = [stored.get(link.id, link) for link, _ in stated.values()]
    editor.put_links(
        withdrawn
        + [
            link._replace(stated_in=dict(sorted({**link.stated_in, source: where}.items())))
            for link, (_, where) in zip(links, stated.values(), strict=True)
            if link.stated_in.get(source) != where
        ]
    )
    return links


def _live(nodes: list[Node]) -> Node:
    return next(node for node in nodes if not node.retired)
