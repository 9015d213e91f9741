"""Finding the two versions that a user wants to compare."""

import re
from collections.abc import Mapping
from pathlib import Path

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.kg.store import Store
from reqgraph.ontology.batch import Batch, Node
from reqgraph.progress import silent
from reqgraph.project.sources import versions
from reqgraph.project.sources.identity import carry_over
from reqgraph.project.sources.loading import known_sources, load_paths, location_of


def compare(
    store: Store, root: Path, old: str | None, new: str | None, *, files: bool
) -> versions.Difference:
    """Each name is `SOURCE`, `SOURCE@NUMBER` or, with `files`, a file. One name means its last
    change."""
    known = known_sources(store)
    records = known[1]

    def stored(source: str, number: int | None) -> tuple[str, list[Node]]:
        last = store.read(lambda graph: versions.last_version(graph, source))
        wanted = last if number is None else number
        return f"{source}@{wanted}", store.read(lambda g: versions.version(g, source, wanted))

    def side(name: str) -> tuple[str, list[Node]]:
        source, number = _split(name, records)
        if source in records:
            return stored(source, number)
        if not (files and Path(name).exists()):
            raise ReqgraphError(f"{name} is no source and no file. {suggest(source, records)}")
        (file,) = load_paths(root, known, [Path(name)], None, name, {}, silent)
        return name, file.batch.nodes

    if old is not None and new is not None:
        (first, before), (second, after) = side(old), side(new)
        sources = {node.source for node in (*before, *after)}
        if len(sources) > 1 or not sources <= records.keys():
            after = carry_over(Batch(after), before).nodes
        return versions.difference((first, second), before, after)
    source, number = _split(old or new or store.read(versions.last_changed), records)
    if files and source not in records and Path(source).exists():
        place = location_of(root, Path(source))
        source = next((s for s, r in records.items() if r.text("location") == place), source)
    if source not in records:
        raise ReqgraphError(f"No source is called {source}. {suggest(source, records)}")
    second, after = stored(source, number)
    if (number := int(second.rpartition("@")[2])) == 1:
        raise ReqgraphError(
            f"Nothing comes before {second}. Name a source or file to compare with."
        )
    first, before = stored(source, number - 1)
    return versions.difference((first, second), before, after)


def _split(name: str, records: Mapping[str, Node]) -> tuple[str, int | None]:
    numbered = name not in records and re.fullmatch(r"(?s)(.+)@(\d{1,9})", name)
    return (numbered[1], int(numbered[2])) if numbered else (name, None)
