"""Nodes and links from the triples of an export: the inverse of `views`."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import orjson
from pyoxigraph import Literal, Quad

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import Link
from reqgraph.kg.property_graph import ROOT
from reqgraph.kg.views import LINK, LINK_SOURCE, LINK_TARGET, TYPE
from reqgraph.ontology.batch import Node, Value
from reqgraph.ontology.extension import check_extensions
from reqgraph.ontology.schema import OWL, RG, Schema, local_name, read_schema
from reqgraph.ontology.validation import check_node, link_fault

HEADER = "urn:reqgraph:backup"
NODE_COUNT, LINK_COUNT, VALUE_COUNT = (f"{RG}{of}Count" for of in ("node", "link", "value"))
EXACT_VALUE, VERSION = RG + "exactValue", OWL + "versionInfo"
NODE_FIELDS = ("id", "source", "part", "digest")
LINK_FIELDS = {
    RG + re.sub(r"_(.)", lambda match: match[1].upper(), field): field for field in Link._fields
} | {RG + "relationName": "relation", LINK_SOURCE.value: "source", LINK_TARGET.value: "target"}
BOOLEANS = {"true": True, "1": True, "false": False, "0": False}

Values = dict[str, str]


class Backup(NamedTuple):
    """The first exports were not `counted`, so nothing shows whether one of them is whole."""

    nodes: list[Node]
    links: list[Link]
    counted: bool


class _UnknownTermError(Exception):
    pass


def read_backup(triples: Iterable[Quad], name: str) -> Backup:
    """All of the project, checked against its ontology. Errors call the file `name`."""
    described = _Descriptions(triples)
    try:
        return _checked(described, name)
    except _UnknownTermError as error:
        raise ReqgraphError(
            f"{name} uses <{error}>, which this release does not know. Upgrade reqgraph."
        ) from error
    except (LookupError, SyntaxError, TypeError, ValueError) as error:
        raise ReqgraphError(f"{name} is damaged: {error}.") from error


class _Descriptions:
    """What the triples say of each subject. Edges are passed over, as each has its `rg:Link`."""

    def __init__(self, triples: Iterable[Quad]) -> None:
        self.types: dict[str, list[str]] = defaultdict(list)
        self.values: dict[str, Values] = defaultdict(dict)
        self.pieces: dict[str, list[str]] = defaultdict(list)
        self.literals: dict[str, int] = defaultdict(int)
        iris: dict[str, str] = {}  # one copy of each, in place of a million
        for triple in triples:
            predicate, target = triple.predicate.value, triple.object
            subject, text = getattr(triple.subject, "value", ""), getattr(target, "value", "")
            if type(target) is Literal:
                self.literals[subject] += 1
                if predicate == EXACT_VALUE:
                    self.pieces[subject].append(text)
                else:
                    self.values[subject][iris.setdefault(predicate, predicate)] = text
            elif predicate == TYPE.value:
                self.types[subject].append(iris.setdefault(text, text))
            elif predicate in LINK_FIELDS:
                self.values[subject][iris.setdefault(predicate, predicate)] = text

    def typed(self, kind: str) -> list[str]:
        return sorted(subject for subject, types in self.types.items() if kind in types)

    def exact(self, subject: str) -> Values:
        whole: dict[str, list[str]] = defaultdict(list)
        for predicate, _, piece in sorted(map(json.loads, self.pieces.get(subject, ()))):
            whole[predicate].append(piece)
        return self.values[subject] | {p: "".join(pieces) for p, pieces in whole.items()}


def _checked(described: _Descriptions, name: str) -> Backup:
    ours = _Descriptions(read_schema().axioms).values[ROOT][VERSION]
    if int(version := described.values[ROOT].get(VERSION, ours)) > int(ours):
        raise ReqgraphError(f"{name} has format {version}, not {ours}. Upgrade reqgraph.")
    uris, link_uris = described.typed(RG + "Resource"), described.typed(LINK.value)
    header = described.values[HEADER]
    counted = bool(header) or NODE_COUNT in described.types
    found = len(uris), len(link_uris), sum(described.literals[uri] for uri in uris + link_uris)
    stated = tuple(int(header.get(count, -1)) for count in (NODE_COUNT, LINK_COUNT, VALUE_COUNT))
    if counted and found != stated:
        raise ReqgraphError(
            f"{name} is cut short or was edited: its {found[0]:,} nodes, {found[1]:,} links and "
            f"{found[2]:,} values are not the numbers that it states. Use another copy."
        )
    if not uris:
        raise ReqgraphError(f"{name} holds no project. A backup is made by `reqgraph export`.")
    extensions = [described.exact(uri)[RG + "text"] for uri in described.typed(RG + "Extension")]
    schema = check_extensions(*extensions)
    classes = {kind.iri: label for label, kind in schema.classes.items()}
    names = {iri: label for label, iri in schema.property_iris.items()}
    nodes = {}
    for uri in uris:
        labels = [_known(classes, iri) for iri in described.types[uri] if not iri.startswith(OWL)]
        values = {_known(names, iri): text for iri, text in described.exact(uri).items()}
        nodes[uri] = _node(schema, uri, labels, values)
    links = [_link(schema, nodes, uri, described.exact(uri)) for uri in link_uris]
    return Backup(list(nodes.values()), links, counted)


def _node(schema: Schema, uri: str, labels: list[str], values: Values) -> Node:
    retired = "Retired" in labels
    lowest = max(labels, key=lambda label: len(schema.classes[label].labels))
    kind = values.pop("was", lowest)
    if kind not in schema.classes:
        raise _UnknownTermError(RG + kind)
    key, source, part, digest = (values.pop(field, "") for field in NODE_FIELDS)
    types = schema.classes[kind].properties
    if unknown := values.keys() - types.keys():
        raise _UnknownTermError(schema.property_iris[min(unknown)])
    properties = {name: _value(types[name], text) for name, text in values.items()}
    node = Node(uri, kind, key, source, part, digest, retired, properties)
    check_node(schema, node)
    return node


def _link(schema: Schema, nodes: Mapping[str, Node], uri: str, values: Values) -> Link:
    values.pop(RG + "origin", None)  # it follows from the rest
    fields: dict[str, Any] = {_known(LINK_FIELDS, iri): text for iri, text in values.items()}
    source, target = nodes.get(fields.get("source", "")), nodes.get(fields.get("target", ""))
    if not (source and target and fields.keys() >= {"id", "relation", "status", "suspect"}):
        raise ValueError(f"the link {local_name(uri)} is not complete")
    rule = schema.relations.get(fields["relation"])
    if rule is None:
        raise _UnknownTermError(RG + fields["relation"])
    if fault := link_fault(schema, source, fields["relation"], target):
        raise ValueError(fault)
    fields.update(
        suspect=_value(bool, fields["suspect"]),
        retired=source.retired or target.retired,
        stated_in=dict(orjson.loads(fields.get("stated_in", "{}"))),
        score=float(fields["score"]) if "score" in fields else None,
        verdict=fields["status"] if fields["status"] in ("approved", "rejected") else None,
    )
    return Link(**fields)


def _known(names: Mapping[str, str], iri: str) -> str:
    if iri not in names:
        raise _UnknownTermError(iri)
    return names[iri]


def _value(kind: type, text: str) -> Value:
    """By the ontology's type, as other tools respell numbers when they save a file again."""
    value: Value = BOOLEANS[text] if kind is bool else kind(text)
    return value
