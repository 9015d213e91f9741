"""A whole project from an RDF export."""

from collections import Counter
from pathlib import Path

from reqgraph.kg.backup import read_backup
from reqgraph.kg.store import Store
from reqgraph.loaders.rdf import backup_triples
from reqgraph.progress import Progress
from reqgraph.project.names import BOOKKEEPING
from reqgraph.project.sources.copying import check_empty, fill
from reqgraph.project.sources.importing import ImportReport


def restore(store: Store, path: Path, *, dry_run: bool, progress: Progress) -> ImportReport:
    """The backup is checked whole before the write, since even a failed one makes a project."""
    refusal = (
        f"{path} is a backup, which goes only into an empty project. "
        "Name a new folder with --project or, on Neo4j, an empty database."
    )
    if store.exists():
        store.read(lambda graph: check_empty(graph, refusal))
    progress("Reading", 0, 1)
    nodes, links, counted = read_backup(backup_triples(path), str(path))
    progress("Reading", 1, 1)
    if not dry_run:
        fill(store, nodes, links, refusal, progress)
    items = [node for node in nodes if node.kind not in BOOKKEEPING]
    live = Counter(node.kind for node in items if not node.retired)
    notes = [f"Decisions in the backup: {sum(node.kind == 'Decision' for node in nodes):,}"]
    if not counted:
        notes.append(f"{path} is an older export with no counts, so a lost end would not show.")
    return ImportReport(
        read=len(nodes) + len(links),
        nodes=dict(live),
        links=len(links),
        sources=[node.id for node in nodes if node.kind == "Source" and not node.retired],
        added=live.total(),
        retired=len(items) - live.total(),
        notes=notes,
    )
