"""The nodes that a git range changes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Batch, Node
from reqgraph.progress import silent
from reqgraph.project.answers import git
from reqgraph.project.sources.identity import carry_over
from reqgraph.services.impact.listing import Unknown

# The files that make up a specification which is a folder.
SUFFIXES = {"doorstop": (".yml", ".yaml", ".md"), "strictdoc": (".sdoc", ".sgra")}


class Changed(NamedTuple):
    uris: set[str]
    unknown: list[Unknown]
    notes: list[str]


def changed_in(graph: Graph, places: Mapping[str, Path], name: str) -> Changed | None:
    """In every repository that holds a source and knows the range. None if there is none."""
    homes = {source: git.repository_of(place) for source, place in places.items()}
    repositories = sorted(set(filter(None, homes.values())))
    spans = {repository: git.span_of(repository, name) for repository in repositories}
    if not any(spans.values()):
        return None
    found = Changed(set(), [], [])
    for repository, span in spans.items():
        if span is None:
            found.notes.append(f"The repository {repository} has no {name}, and was left out.")
            continue
        files = git.changed_files(repository, span)
        compared = f"{span.old[:8]} and {span.new[:8] if span.new else 'the working tree'}"
        found.notes.append(f"Files that differ between {compared}: {len(files):,}.")
        paths, known = {path for file in files for path in file}, set()
        for record in graph.nodes(kinds=["Source"], ids=places):
            place, kind = places[record.id], record.text("kind")
            inside = {path for path in paths if path.is_relative_to(place)}
            if kind == "code" and inside:
                known |= _code(graph, record.id, place, inside, found)
            elif inside := {p for p in inside if p == place or p.suffix in SUFFIXES.get(kind, ())}:
                known |= inside
                _items(graph, record, repository, place, span, found)
        found.unknown.extend(
            Unknown(file[-1].relative_to(repository).as_posix(), "The graph has no such file.")
            for file in files
            if known.isdisjoint(file)
        )
    if outside := sorted(source for source, home in homes.items() if home is None):
        found.notes.append(f"In no git repository, and so not compared: {', '.join(outside)}.")
    return found


def code_files(graph: Graph, source: str, place: Path) -> Iterator[tuple[Path, Node]]:
    """A source's files with their paths. One that has left comes with the classes that it had."""
    units = graph.nodes(sources=[source], retired=None, brief=True)
    files = {node.part: node for node in units if node.kind == "CodeFile"}
    live = {node.part for node in units if not node.retired}
    folder = place.parent if list(files) == [place.name] and not place.is_dir() else place
    for node in units:
        if node.part not in live or (node.kind == "CodeFile" and not node.retired):
            yield folder / node.part, node


def _code(graph: Graph, source: str, place: Path, paths: set[Path], found: Changed) -> set[Path]:
    hits = [(path, node) for path, node in code_files(graph, source, place) if path in paths]
    found.uris.update(node.uri for _, node in hits)
    return {path for path, _ in hits}


def _items(
    graph: Graph, record: Node, repository: Path, place: Path, span: git.Span, found: Changed
) -> None:
    """Read both versions as an import would, and find the items that differ among the stored."""
    from reqgraph.loaders.kinds import load

    kind, mapping = record.text("kind"), orjson.loads(record.text("mapping") or "{}")

    def version(commit: str | None) -> list[Node]:
        with TemporaryDirectory() as scratch:
            path = place
            try:
                if commit:
                    suffixes = SUFFIXES.get(kind, ())
                    path = git.extract(repository, commit, place, Path(scratch), suffixes)
                if not path.exists():
                    return []
                return load(path, kind, record.id, schema_of(graph), mapping, silent).nodes
            except ReqgraphError as error:
                why = str(error).replace(str(path), record.id)
                at = commit[:8] if commit else "the working tree"
                raise ReqgraphError(f"It cannot be read as of {at}. {why}") from error

    try:
        old, new = version(span.old), version(span.new)
    except ReqgraphError as error:
        found.unknown.append(Unknown(record.id, str(error)))
        return
    versions: dict[str, list[Node]] = defaultdict(list)
    for node in (*carry_over(Batch(new), old).nodes, *old):
        versions[node.uri].append(node)
    changed = [
        both for both in versions.values() if len(both) == 1 or both[0].digest != both[1].digest
    ]
    if not changed:
        found.unknown.append(
            Unknown(record.id, "No item's wording changed. Links are not compared.")
        )
        return
    stored = graph.nodes(sources=[record.id], retired=None, brief=True)
    for both, nodes in zip(changed, _stored(changed, stored), strict=True):
        found.uris.update(node.uri for node in nodes)
        if not nodes:
            found.unknown.append(Unknown(f"{record.id}:{both[0].id}", "It has not been imported."))


def _stored(changed: list[list[Node]], stored: list[Node]) -> Iterator[list[Node]]:
    """The graph may be older or newer than either version, and numbered otherwise. So an item
    is found by key and wording, else by wording, else by key."""

    def marks(node: Node) -> tuple[tuple[str, ...], ...]:
        return (node.part, node.id, node.digest), (node.digest,), (node.part, node.id)

    index = defaultdict(list)
    for node in stored:
        for mark in marks(node):
            index[mark].append(node)
    for versions in changed:
        tiers = zip(*map(marks, versions), strict=True)
        yield next((index[mark] for tier in tiers for mark in tier if mark in index), [])
