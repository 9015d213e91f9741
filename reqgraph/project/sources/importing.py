"""Bringing loaded files into the graph."""

import dataclasses
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import new_link
from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Batch, Claim, Node, Problem, Table, node_uri
from reqgraph.ontology.changes import fold
from reqgraph.progress import Progress, silent
from reqgraph.project.names import Names
from reqgraph.project.sources.identity import carry_over
from reqgraph.project.sources.mentions import (
    declare,
    declared_by,
    mention_list,
    resolve,
    with_doubts,
)
from reqgraph.project.sources.safeguards import check_not_gutted, check_not_renamed
from reqgraph.project.sources.versions import record_version

TERMS = ("Service", "Feature")


class Loaded(NamedTuple):
    """`named`: the user chose the source's name. `vanished`: sources whose files are gone.
    `higher`: the source that it refines."""

    source: str
    named: bool
    kind: str
    location: str
    mapping: Mapping[str, str]
    batch: Batch
    vanished: Collection[str] = ()
    higher: str = ""


@dataclass
class ImportReport:
    """`read` counts records, `nodes` what they became, and `links` the links that they state."""

    read: int = 0
    nodes: dict[str, int] = field(default_factory=dict)
    links: int = 0
    skipped: list[Problem] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    added: int = 0
    changed: int = 0
    renamed: int = 0
    retired: int = 0
    suspect: int = 0
    notes: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


def source_records(graph: Graph) -> dict[str, Node]:
    """Retired sources too: they keep their name and mapping for the day that they return."""
    return {node.id: node for node in graph.nodes(kinds=["Source"], retired=None)}


def import_sources(
    editor: Editor, files: Sequence[Loaded], *, replace: bool, progress: Progress = silent
) -> ImportReport:
    progress("Storing", 0, 2)
    report = ImportReport()
    files = [_put_items(editor, file, report, replace) for file in files]
    report.nodes = dict(Counter(node.kind for file in files for node in file.batch.nodes))
    progress("Storing", 1, 2)
    _put_links(editor, {file.source: file for file in files}, report, replace)
    report.suspect = len(editor.newly_suspect)
    progress("Storing", 2, 2)
    return report


def retire_source(editor: Editor, source: str) -> ImportReport:
    """As if an empty version had been imported."""
    records = {name: r for name, r in source_records(editor.graph).items() if not r.retired}
    if source not in records:
        raise ReqgraphError(f"No source is called {source}. {suggest(source, records)}")
    record = records[source]
    empty = Loaded(record.id, True, record.text("kind"), record.text("location"), {}, Batch())
    report = import_sources(editor, [empty], replace=True)
    editor.put_nodes([record._replace(retired=True)])
    return report


def _put_items(editor: Editor, file: Loaded, report: ImportReport, replace: bool) -> Loaded:
    stored = {node.uri: node for node in editor.graph.nodes(sources=[file.source], retired=None)}
    live = {uri: node for uri, node in stored.items() if not node.retired}
    if not file.named and file.source not in source_records(editor.graph):
        check_not_renamed(editor.graph, file.source, file.batch, file.vanished)
    repeats = len({node.digest for node in stored.values()}) < len(stored)
    outline = editor.graph.links(relations=["isPartOf"], stated_in=file.source) if repeats else []
    batch = file.batch
    if outline or live != {node.uri: node for node in batch.nodes}:
        batch = carry_over(batch, list(stored.values()), [Claim(*link[1:4]) for link in outline])
    if any(node.kind in TERMS for node in stored.values()):
        batch = _as_edited(batch, stored)
    leaving = live.keys() - {node.uri for node in batch.nodes}
    if not replace:
        check_not_gutted(file.source, len(leaving), len(live), "items")
    retired = [live[uri]._replace(retired=True) for uri in leaving]
    differing = [node for node in batch.nodes if stored.get(node.uri) != node]
    editor.put_nodes([*differing, *retired, mention_list(file.source, batch.mentions)])
    if stored and (differing or retired):
        record_version(editor, file.source, live, [n for n in batch.nodes if not n.retired])
    report.renamed += sum(live.get(node.uri, node).id != node.id for node in differing)
    report.sources.append(file.source)
    report.read += batch.read
    report.tables += batch.tables
    report.skipped += batch.problems
    report.notes += [*batch.notes, *_doubles(editor.graph, batch)]
    report.added += sum(node.uri not in live and not node.retired for node in differing)
    report.changed += sum(live.get(node.uri, node).digest != node.digest for node in differing)
    report.retired += len(leaving)
    if decided := editor.graph.links(touching=leaving, statuses=["approved"], retired=True):
        report.notes.append(f"{file.source}: approved links retired with an end: {len(decided)}")
    return file._replace(batch=batch)


def _as_edited(batch: Batch, stored: Mapping[str, Node]) -> Batch:
    """What an approved change did to a term outranks its file, which can still add names."""
    nodes = []
    for node in batch.nodes:
        old = stored.get(node.uri, node)
        kept = {n: old.properties[n] for n in ("edited", "retiredBy") if n in old.properties}
        if "edited" in kept:
            names: dict[str, str] = {}
            for name in (*_names(old), *_names(node)):
                names.setdefault(fold(name), name)
            kept["name"], *synonyms = names.values()
            kept["synonyms"] = orjson.dumps(synonyms).decode()
        if kept:
            node = node._replace(
                retired="retiredBy" in kept, properties={**node.properties, **kept}
            )
        nodes.append(node)
    return dataclasses.replace(batch, nodes=nodes)


def _names(term: Node) -> list[str]:
    return [term.text("name") or term.id, *orjson.loads(term.text("synonyms") or "[]")]


def _doubles(graph: Graph, batch: Batch) -> list[str]:
    """The file's terms that have the name of one that a change added."""
    stated = [n for n in batch.nodes if n.kind in TERMS and not n.retired]
    terms = graph.nodes(kinds=TERMS) if stated else []
    added = {fold(node.text("name")): node for node in terms if not node.source}
    return [
        f'"{own.text("name")}" is there twice, since a change added it too. '
        "To join them: reqgraph ontology propose merge "
        + (f"{own.uri} {node.uri}" if own.id == node.id else f"{own.id} {node.id}")
        for node in stated
        if (own := added.get(fold(node.text("name"))))
    ]


def _put_links(
    editor: Editor, files: Mapping[str, Loaded], report: ImportReport, replace: bool
) -> None:
    """Resolve the files' mentions, and every other source's too if a name may have changed."""
    graph, schema = editor.graph, editor.schema
    records = source_records(graph) | {name: _record(file) for name, file in files.items()}
    code = any(file.kind == "code" for file in files.values())
    renamed = report.added or report.retired or report.renamed or code
    affected = list(records if renamed else files)
    names = Names(graph, schema)
    declared, met = declared_by(graph, affected), set[str]()
    for listed in graph.nodes(kinds=["MentionList"], ids=affected):
        source, file = listed.id, files.get(listed.id)
        before = declared[source]
        # An earlier source may just have changed a link that this one states too.
        before |= editor.stored_links(before.keys() & met)
        if file is None:  # structure is not stated by name, so only its own import changes it
            before = {i: link for i, link in before.items() if link.stated_in[source]}
        strict = file is not None and file.kind != "code"
        stated, dangling = resolve(editor, names, listed, before, strict=strict)
        if not file:
            stated = with_doubts(source, stated, before)
        else:
            report.links += len(stated)
            for claim in file.batch.links:
                link = new_link(schema, claim.source, claim.relation, claim.target)
                stated.setdefault(link.id, (link, ""))
            if not replace and not file.batch.nodes:
                shown = {link.id for link in before.values() if not link.retired}
                check_not_gutted(source, len(shown - stated.keys()), len(shown), "links")
            report.skipped += dangling
        links = declare(editor, source, stated, before)
        met |= stated.keys() | before.keys()
        if file and (refused := [link.id for link in links if link.verdict == "rejected"]):
            report.notes.append(f"{source} states links that stay rejected: {', '.join(refused)}")
        packed = orjson.dumps([tuple(problem) for problem in dangling]).decode()
        record = records[source]
        editor.put_nodes([record._replace(properties={**record.properties, "dangling": packed})])


def _record(file: Loaded) -> Node:
    properties = {"kind": file.kind, "location": file.location}
    if file.higher:
        properties["higherSource"] = file.higher
    if file.mapping:
        properties["mapping"] = orjson.dumps(dict(file.mapping)).decode()
    return Node(node_uri("", "source", file.source), "Source", file.source, properties=properties)
