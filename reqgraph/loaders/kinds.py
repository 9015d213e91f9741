"""Which loader reads a path."""

from collections.abc import Mapping
from pathlib import Path

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.loaders.extension import load_extension
from reqgraph.loaders.table import SUFFIXES, load_table
from reqgraph.loaders.table.header import TableKind
from reqgraph.ontology.batch import Batch
from reqgraph.ontology.schema import Schema
from reqgraph.progress import Progress

TABLES: dict[str, TableKind | None] = {
    "table": None,
    "requirements": "requirements",
    "links": "links",
}
KINDS = (*TABLES, "code", "extension")


def kind_of(path: Path) -> str:
    if path.is_dir():
        return "code"
    if path.suffix.lower() in SUFFIXES:
        return "table"
    from reqgraph.loaders.code import is_source_file

    if is_source_file(path):
        return "code"
    raise ReqgraphError(
        f"{path} is not a table ({', '.join(SUFFIXES)}), a source file or a folder of code. "
        f"If it is one of these, say which with --kind: {', '.join(KINDS)}."
    )


def load(
    path: Path,
    kind: str,
    source: str,
    schema: Schema,
    mapping: Mapping[str, str],
    progress: Progress,
) -> Batch:
    """A file that yields nothing is an error."""
    if kind in TABLES:
        batch = load_table(path, source, schema, TABLES[kind], mapping)
    elif kind == "code":
        from reqgraph.loaders.code import load_code

        batch = load_code(path, source, progress)
    elif kind == "extension":
        batch = load_extension(path, source)
    else:
        raise ReqgraphError(f"{kind} is not a kind of input. {suggest(kind, KINDS)}")
    if not batch.nodes and not batch.mentions:
        first = "".join(f" {where}: {why}" for where, why in batch.problems[:1])
        raise ReqgraphError(f"{path} holds nothing to import.{first}")
    return batch
