"""The decisions file, which carries what people decided to other checkouts."""

from collections.abc import Mapping
from pathlib import Path

from reqgraph.errors import ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.store import Graph, Store
from reqgraph.project.bulk import bulk
from reqgraph.project.files import spare_sources, write_whole
from reqgraph.project.ledger.adopting import Adopted, adopt
from reqgraph.project.ledger.entries import Entry, ledger_text, read_entries
from reqgraph.project.ledger.writing import all_entries
from reqgraph.project.textlines import count_records, read_utf8

__all__ = ["Adopted", "adopt_text", "decisions_text", "export_decisions", "import_decisions"]


@bulk()
def decisions_text(graph: Graph) -> str:
    return ledger_text(all_entries(graph))


@bulk()
def adopt_text(store: Store, text: str, name: str = "The decisions") -> Adopted:
    """It can start a project, since files may need a class that an approved change adds."""
    entries = read_entries(text, name)
    return store.write(lambda transaction: adopt(Editor(transaction), entries))


@bulk()
def export_decisions(store: Store, root: Path, path: Path) -> int:
    """Replaces only a decisions file, and only if the project knows all that is in it."""
    spare_sources(store, root, path)
    entries = store.read(all_entries)
    if path.exists() and (old := read_utf8(path)).strip():
        _check_known(read_entries(old, str(path)), entries, path)
    text = ledger_text(entries)
    write_whole(path, text.encode())
    return count_records(text)


def import_decisions(store: Store, path: Path) -> Adopted:
    return adopt_text(store, read_utf8(path), str(path))


def _check_known(written: Mapping[Entry, str], entries: list[Entry], path: Path) -> None:
    """The ends are not compared, since their names may have changed since the file was written."""

    def gist(entry: Entry) -> tuple[object, ...]:
        said = entry.change, entry.statement, entry.relation, entry.verdict, entry.note
        return *said, entry.by, entry.at, entry.repeat, *sorted(entry.basis.split("/"))

    known = set(map(gist, entries))
    if unknown := [where for entry, where in written.items() if gist(entry) not in known]:
        raise ReqgraphError(
            f"{unknown[0]} has a decision that the project lacks ({len(unknown):,} in all), so the "
            f"file is not overwritten. First run `reqgraph decisions import {path}`."
        )
