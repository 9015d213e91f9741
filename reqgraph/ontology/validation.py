"""Checks of nodes and links against the schema."""

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.ontology.batch import Node
from reqgraph.ontology.schema import Schema

RESERVED = frozenset({"id", "source", "part", "digest"})  # fields of Node, not properties


def check_node(schema: Schema, node: Node) -> None:
    kind = schema.classes.get(node.kind)
    if kind is None or kind.abstract or node.kind == "Retired":
        hint = suggest(node.kind, (name for name, c in schema.classes.items() if not c.abstract))
        raise ReqgraphError(f"{node.id} cannot be stored as a {node.kind}. {hint}")
    for name, value in node.properties.items():
        wanted = kind.properties.get(name)
        if wanted is None or name in RESERVED:
            raise ReqgraphError(f"{node.id}: a {node.kind} has no property {name!r}.")
        if type(value) is not wanted:
            raise ReqgraphError(f"{node.id}: {name} must be of type {wanted.__name__}: {value!r}.")


def link_fault(schema: Schema, source: Node, relation: str, target: Node) -> str | None:
    """Why the ontology does not allow this link, if it does not."""
    rule = schema.relations.get(relation)
    if rule is None or not rule.storable:
        return f"{relation} is not a relation that a link can have"
    if source.uri == target.uri:
        return f"{source.id} cannot be linked to itself"
    if (source.kind, target.kind) not in rule.ends:
        return (
            f"{relation} cannot lead from a {source.kind} ({source.id}) "
            f"to a {target.kind} ({target.id})"
        )
    return None
