"""From the paths that a user names to loaded sources."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from shlex import quote

import orjson

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.kg.store import Store, schema_of
from reqgraph.loaders.cache import Caches
from reqgraph.loaders.detection import SUFFIXES, kind_of
from reqgraph.loaders.kinds import MAPPED, load
from reqgraph.ontology.batch import Node
from reqgraph.ontology.schema import Schema, read_schema
from reqgraph.progress import Progress
from reqgraph.project.sources.importing import Loaded, source_records

Known = tuple[Schema, Mapping[str, Node]]


def known_sources(store: Store) -> Known:
    if not store.exists():
        return read_schema(), {}
    return store.read(lambda graph: (schema_of(graph), source_records(graph)))


def is_backup(path: Path) -> bool:
    return (
        SUFFIXES.get(path.suffix.lower()) == "rdf" and path.is_file() and kind_of(path) == "backup"
    )


def load_paths(
    root: Path,
    known: Known,
    paths: Sequence[Path],
    kind: str | None,
    source: str | None,
    mapping: Mapping[str, str],
    progress: Progress,
    caches: Caches | None = None,
) -> list[Loaded]:
    """A path that was imported before keeps the source name, kind and mapping that it had."""
    schema, records = known
    locations = {location_of(root, path): path for path in paths}
    if source is not None and (len(locations) != 1 or not source.strip()):
        raise ReqgraphError("--source gives one name to one path.")
    by_location = {record.text("location"): name for name, record in records.items()}
    vanished = [name for place, name in by_location.items() if not (root / place).exists()]
    code = {
        name: record.text("location")
        for name, record in records.items()
        if record.text("kind") == "code" and not record.retired
    }
    files = []
    for location, path in locations.items():
        name = source or (location if location in records else by_location.get(location, location))
        earlier = records[name].properties if name in records else {}
        same_file = earlier.get("location") == location
        its_kind = kind or (str(earlier["kind"]) if same_file else kind_of(path))
        if its_kind == "code":
            if not source and not earlier:
                _check_apart(root, location, code)
            code[name] = location
        columns = mapping or orjson.loads(str(earlier.get("mapping", "{}")))
        cache = caches.of(name) if caches else None
        batch = load(path, its_kind, name, schema, columns, progress, cache)
        columns = columns if its_kind in MAPPED else {}
        files.append(Loaded(name, source is not None, its_kind, location, columns, batch, vanished))
    if mapping and not any(file.mapping for file in files):
        raise ReqgraphError("--map applies to tables and ReqIF only.")
    return files


def with_higher(
    root: Path, records: Mapping[str, Node], files: Sequence[Loaded], refines: str | None
) -> list[Loaded]:
    """A source remembers what it refines, until an empty name says that it refines nothing."""
    sources = {name: record.text("location") for name, record in records.items()}
    sources |= {file.source: file.location for file in files}
    if refines and refines not in sources:
        place = location_of(root, Path(refines)) if Path(refines).exists() else None
        if not (named := [name for name, location in sources.items() if location == place]):
            raise ReqgraphError(
                f"--refines names no source: {refines}. {suggest(refines, sources)}"
            )
        refines = named[0]
    if [file.source for file in files] == [refines]:
        raise ReqgraphError(f"{refines} cannot refine itself.")
    lower = {file.source for file in files} - {refines}
    above = refines or ""
    for _ in records:
        above = records[above].text("higherSource") if above in records else ""
        if above in lower:
            raise ReqgraphError(
                f"{refines} already refines {above}, so {above} cannot refine it. "
                f"To turn them round, first import {refines} with --refines ''."
            )

    def higher(source: str) -> str:
        if refines is not None and source != refines:
            return refines
        return records[source].text("higherSource") if source in records else ""

    return [file._replace(higher=higher(file.source)) for file in files]


def _check_apart(root: Path, location: str, code: Mapping[str, str]) -> None:
    """`code` has the location of each other source of code, stored or in the same import."""
    ours = (root / location).resolve()
    for name, place in code.items():
        theirs = (root / place).resolve()
        if ours.is_relative_to(theirs) or theirs.is_relative_to(ours):
            raise ReqgraphError(
                f"{location} overlaps the source {name}, so code would be in the graph twice. "
                f"Import only {place}, or retire it first. "
                f"To keep both, add --source {quote(location)}."
            )


def location_of(root: Path, path: Path) -> str:
    if not path.exists():
        raise ReqgraphError(f"{path} does not exist.")
    whole = path.resolve()
    location = Path(os.path.relpath(whole, root) if whole.drive == root.drive else whole).as_posix()
    if not location.isprintable():
        raise ReqgraphError(f"The name {location!a} has characters that are not text. Rename it.")
    return location
