"""The specification as ReqIF, with the attribute names of the prostep implementation guide."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.exports.reqif_xml import Attribute, Writer, group, identifier, reference, value
from reqgraph.kg.exports.specification import Document, Specification, specification
from reqgraph.kg.links import Link
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Node, Value
from reqgraph.ontology.schema import Schema

FIELDS = {
    "id": ("ReqIF.ForeignID", "STRING"),
    "title": ("ReqIF.Name", "XHTML"),
    "text": ("ReqIF.Text", "XHTML"),
    "rationale": ("Rationale", "STRING"),
    "priority": ("Priority", "STRING"),
    "state": ("Status", "STRING"),
}
SECTION_FIELDS = FIELDS | {"title": ("ReqIF.ChapterName", "XHTML")}
DATATYPES = {str: "STRING", int: "INTEGER", float: "REAL", bool: "BOOLEAN"}
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Each level takes two elements, and XML parsers commonly stop at a depth of 256.
OUTLINE_DEPTH = 100
DOCUMENT_TYPE = identifier("document")
DOCUMENT_NAME = Attribute(identifier("field", "title"), "title", "ReqIF.Name", "XHTML")

Outside = Mapping[str, Mapping[str, list[str]]]
"""By item and relation, the names of what is no item. ^ marks a link that ends at the item."""


def export_reqif(graph: Graph, path: Path) -> bytes:
    content = _reqif(graph, _checked("The file's name", path.stem))
    if path.suffix.lower() != ".reqifz":
        return content
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{path.stem}.reqif", content)
    return packed.getvalue()


def _reqif(graph: Graph, title: str) -> bytes:
    spec, xml = specification(graph), Writer()
    items = {node.uri: node for document in spec.documents for node in document.items}
    ids = {uri: identifier("object", uri) for uri in items}
    between = {
        (link.source, link.relation, link.target): link
        for link in spec.links
        if link.source in ids and link.target in ids
    }
    types = _Types(schema_of(graph))
    outside = _outside(graph, spec, items)
    objects = [
        xml.element("SPEC-OBJECT", ids[uri], types.content(node, outside.get(uri, {})))
        for uri, node in items.items()
    ]
    documents = [
        xml.element(
            "SPECIFICATION",
            identifier("document", document.source, document.part),
            group("VALUES", [value(DOCUMENT_NAME, name)])
            + reference("TYPE", "SPECIFICATION-TYPE", DOCUMENT_TYPE)
            + group("CHILDREN", _outline(xml, document, ids, between)),
            name,
        )
        for name, document in _named(spec.documents)
    ]
    relations = [
        xml.element(
            "SPEC-RELATION",
            f"reqgraph-{link.id}",
            reference("SOURCE", "SPEC-OBJECT", ids[link.source])
            + reference("TARGET", "SPEC-OBJECT", ids[link.target])
            + reference("TYPE", "SPEC-RELATION-TYPE", identifier("relation", link.relation)),
        )
        for link in between.values()
    ]
    kinds = [
        *types.elements(xml),
        *(
            xml.element("SPEC-RELATION-TYPE", identifier("relation", name), "", name, name)
            for name in sorted({link.relation for link in between.values()})
        ),
        xml.element(
            "SPECIFICATION-TYPE", DOCUMENT_TYPE, xml.definitions([DOCUMENT_NAME]), "Document"
        ),
    ]
    groups = {
        "SPEC-TYPES": kinds,
        "SPEC-OBJECTS": objects,
        "SPEC-RELATIONS": relations,
        "SPECIFICATIONS": documents,
    }
    return xml.file(title, (group(tag, members) for tag, members in groups.items()))


class _Types:
    """An object type for each class, with the attributes that its items turn out to need."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._attributes: dict[str, dict[tuple[str, str], Attribute]] = defaultdict(dict)
        self._names: dict[str, set[str]] = defaultdict(set)

    def content(self, node: Node, outside: Mapping[str, list[str]]) -> str:
        fields = {"id": node.id, **node.properties}
        fields.pop("row", None)
        values: dict[str, Mapping[str, Value]] = {
            "field": fields,
            "column": orjson.loads(str(fields.pop("columns", "{}"))),
            "link": {relation: "\n".join(sorted(names)) for relation, names in outside.items()},
        }
        elements = []
        for role, named in values.items():
            for meaning, content in named.items():
                _checked(f"{node.id} in {node.source}: its {meaning!r}", f"{meaning}{content}")
                elements.append(value(self._attribute(node.kind, role, meaning), content))
        kind = reference("TYPE", "SPEC-OBJECT-TYPE", identifier("class", node.kind))
        return group("VALUES", elements) + kind

    def elements(self, xml: Writer) -> Iterator[str]:
        for kind, attributes in self._attributes.items():
            lineage = " ".join(self._schema.classes[kind].labels)
            definitions = xml.definitions(attributes.values())
            name = "Heading" if kind == "Section" else kind
            yield xml.element(
                "SPEC-OBJECT-TYPE", identifier("class", kind), definitions, name, lineage
            )

    def _attribute(self, kind: str, role: str, meaning: str) -> Attribute:
        if known := self._attributes[kind].get((role, meaning)):
            return known
        rule = self._schema.classes[kind]
        standard = SECTION_FIELDS if "Section" in rule.labels else FIELDS
        name, datatype = meaning, "STRING"
        if role == "field":
            name, datatype = standard.get(meaning) or (name, DATATYPES[rule.properties[meaning]])
        elif role == "link" and meaning.startswith("^"):
            name = f"{meaning[1:]} (incoming)"
        # Tools tell a type's attributes apart by name.
        reserved = [] if role == "field" else [taken for taken, _ in standard.values()]
        while name in reserved or name in self._names[kind]:
            name += f" ({role})"
        self._names[kind].add(name)
        made = Attribute(identifier(role, kind, meaning), meaning, name, datatype)
        self._attributes[kind][role, meaning] = made
        return made


def _checked(what: str, text: str) -> str:
    if found := NOT_XML.search(text):
        raise ReqgraphError(
            f"{what} has the character U+{ord(found[0]):04X}, which XML cannot hold. "
            "Remove it, or export to .ttl."
        )
    return text


def _named(documents: list[Document]) -> Iterator[tuple[str, Document]]:
    uses = Counter(document.part or document.source for document in documents)
    for document in documents:
        name = document.part or document.source
        name = f"{document.source}, {name}" if uses[name] > 1 and document.part else name
        yield _checked(f"The name {name!r}", name), document


def _outline(
    xml: Writer,
    document: Document,
    ids: Mapping[str, str],
    links: dict[tuple[str, str, str], Link],
) -> Iterator[str]:
    """Nest an item where that keeps the order, and take its link out of `links`.

    Any other isPartOf, such as one to a second or a later parent, stays a relation.
    """
    above: list[str] = []
    for node in document.items:
        depth = min(len(above), OUTLINE_DEPTH)
        while depth and not links.pop((node.uri, "isPartOf", above[depth - 1]), None):
            depth -= 1
        yield _closing(len(above) - depth) if len(above) > depth else "<CHILDREN>" * bool(above)
        above[depth:] = [node.uri]
        entry = xml.start("SPEC-HIERARCHY", ids[node.uri].replace("object", "entry"))
        yield entry + reference("OBJECT", "SPEC-OBJECT", ids[node.uri])
    yield _closing(len(above))


def _closing(levels: int) -> str:
    return "</CHILDREN>".join(["</SPEC-HIERARCHY>"] * levels)


def _outside(graph: Graph, spec: Specification, items: Mapping[str, Node]) -> Outside:
    """A name is the shortest that fits one node, so that it holds in another project too."""
    others = {uri: node for uri, node in spec.ends.items() if uri not in items}
    namesakes = graph.nodes(ids={node.id for node in others.values()}, brief=True)
    uses = Counter(name for node in namesakes for name in _spellings(node))
    keys = {node.id.casefold() for node in items.values()}
    names = {
        uri: next((n for n in _spellings(node) if uses[n] == 1 and n.casefold() not in keys), uri)
        for uri, node in others.items()
    }
    outside: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for link in spec.links:
        if link.target in names:
            outside[link.source][link.relation].append(names[link.target])
        elif link.source in names:
            outside[link.target][f"^{link.relation}"].append(names[link.source])
    return outside


def _spellings(node: Node) -> tuple[str, ...]:
    return node.id, f"{node.source}:{node.id}", f"{node.source}:{node.part}:{node.id}"
