"""Which reader takes a path."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.loaders.cache import Cache, content_key
from reqgraph.loaders.detection import holdings
from reqgraph.loaders.extension import load_extension
from reqgraph.loaders.items import Items
from reqgraph.ontology.batch import Batch, Claim, Mention, Node, Problem, Table
from reqgraph.ontology.schema import Schema
from reqgraph.progress import Progress

# Each is a function of a path and `Items`, imported when a file needs it.
READERS = {
    "table": "table:read_table",
    "requirements": "table:read_requirements",
    "links": "table:read_links",
    "reviews": "table:read_reviews",
    "risks": "table:read_risks",
    "reqif": "reqif:read_reqif",
    "strictdoc": "strictdoc:read_strictdoc",
    "doorstop": "doorstop:read_doorstop",
    "markdown": "document.markdown:read_markdown",
    "text": "document.text:read_text_document",
    "word": "document.word:read_word",
    "pdf": "document.pdf:read_pdf",
    "ontology": "domain:read_domain",
}
MAPPED = ("table", "requirements", "links", "reviews", "risks", "reqif", "markdown", "word")
SPREAD = ("strictdoc", "doorstop")  # from one file, these go on to read others
KINDS = (*READERS, "code", "extension", "backup")
RECORDS: Mapping[str, Any] = {
    "nodes": Node,
    "links": Claim,
    "mentions": Mention,
    "problems": Problem,
    "tables": Table,
}


def load(
    path: Path,
    kind: str,
    source: str,
    schema: Schema,
    mapping: Mapping[str, str],
    progress: Progress,
    cache: Cache | None = None,
) -> Batch:
    """A file that yields nothing is an error."""
    if kind in READERS:
        alone = path.is_file() and kind not in SPREAD
        batch = _read(path, kind, Items(source, schema, mapping), cache if alone else None)
    elif kind == "code":
        from reqgraph.loaders.code import load_code

        batch = load_code(path, source, progress, cache)
    elif kind == "extension":
        batch = load_extension(path, source)
    elif kind == "backup":
        raise ReqgraphError(f"{path} is a backup. Restore it alone, with --kind backup.")
    else:
        raise ReqgraphError(f"{kind} is not a kind of input. {suggest(kind, KINDS)}")
    if path.is_dir():
        batch.notes += [
            f"{path} also has {other} files. Import them with --kind {other} --source NAME"
            for other, count in holdings(path).items()
            if count and other != kind
        ]
    if not batch.mentions and all(node.kind in ("Section", "App") for node in batch.nodes):
        first = "".join(f" {where}: {why}" for where, why in batch.problems[:1])
        raise ReqgraphError(f"{path} holds nothing to import.{first}")
    return batch


def _read(path: Path, kind: str, items: Items, cache: Cache | None) -> Batch:
    def key() -> str:
        settings = str(path), kind, items.source, list(items.mapping.items())
        return content_key(path, ascii(settings), *map(str, items.schema.axioms)) if cache else ""

    before = key()
    if cache and (kept := cache.get(before)):
        for name, record in RECORDS.items():
            kept[name] = list(map(record._make, kept[name]))
        return Batch(**kept)
    resolve_name(f"reqgraph.loaders.{READERS[kind]}")(path, items)
    batch = items.batch()
    if cache and before and before == key():  # else the file was saved meanwhile
        cache.put(before, vars(batch))
    return batch
