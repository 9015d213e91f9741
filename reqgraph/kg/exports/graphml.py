"""The property graph as GraphML, with `label` and `labels` as Neo4j's own export has them."""

from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from reqgraph.kg.exports.rdf import NOT_IN_XML
from reqgraph.kg.property_graph import Properties, of_records
from reqgraph.kg.store import Graph, schema_of

TYPES = {str: "string", int: "long", float: "double", bool: "boolean"}
ESCAPES = {"\r": "&#13;"}


def export_graphml(graph: Graph, path: Path) -> bytes:
    """Bookkeeping is left out: rejections, and the classes that no relation can touch."""
    schema = schema_of(graph)
    kinds = {kind for rule in schema.relations.values() for ends in rule.ends for kind in ends}
    links = [link for link in graph.links(retired=None) if link.status != "rejected"]
    vertices, edges = of_records(schema, graph.nodes(kinds=kinds, retired=None), links)
    keys: dict[tuple[str, str], type] = {}

    def element(tag: str, attributes: str, properties: Properties) -> str:
        data = []
        for name, value in sorted(properties.items()):
            keys[tag, name] = type(value)
            text = escape(value, ESCAPES) if isinstance(value, str) else str(value).lower()
            data.append(f'<data key="{tag}_{name}">{text}</data>')
        return f"<{tag} {attributes}>{''.join(data)}</{tag}>"

    body = []
    for labels, found in vertices.items():
        for vertex in found:
            vertex.pop("document", None)
            shown = {"label": vertex.get("name", vertex["id"]), "labels": ":" + ":".join(labels)}
            body.append(element("node", f"id={quoteattr(str(vertex['uri']))}", vertex | shown))
    for kind, joined in edges.items():
        for source, target, edge in joined:
            ends = f"source={quoteattr(source)} target={quoteattr(target)}"
            body.append(element("edge", f'id="link-{edge["id"]}" {ends}', edge | {"label": kind}))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *(
            f'<key id="{tag}_{name}" for="{tag}" attr.name="{name}" attr.type="{TYPES[kind]}"/>'
            for (tag, name), kind in sorted(keys.items())
        ),
        '<graph id="reqgraph" edgedefault="directed">',
        *body,
        "</graph></graphml>\n",
    ]
    return NOT_IN_XML.sub("\ufffd", "\n".join(lines)).encode()
