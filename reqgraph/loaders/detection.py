"""What kind of input a path is. The content decides, and a name that contradicts it is an error."""

import re
from pathlib import Path

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import open_zip, starts_with
from reqgraph.loaders.folders import authored

# Each format's suffixes, what it is called, and the kind that reads it.
FORMATS = {
    "csv": (".csv .tsv", "a text table", "table"),
    "workbook": (".xlsx .xlsm .xlsb .xls .ods", "a workbook", "table"),
    "json": (".json .jsonl .ndjson", "JSON", "table"),
    "reqif": (".reqif .reqifz", "ReqIF", "reqif"),
    "word": (".docx .docm", "a Word document", "word"),
    "pdf": (".pdf", "a PDF", "pdf"),
    "markdown": (".md .markdown", "Markdown", "markdown"),
    "strictdoc": (".sdoc", "StrictDoc", "strictdoc"),
    "rdf": (".ttl .nt .n3 .rdf .owl .jsonld .skos", "RDF", ""),
    "html": ("", "a web page", ""),
    "text": ("", "plain text", "text"),
}
SUFFIXES = {suffix: name for name, (listed, _, _) in FORMATS.items() for suffix in listed.split()}
PLAIN = ("", ".txt", ".text", ".tab", ".dat")
SIGNS = {
    "reqif": r"(?s)<.*?REQ-IF[\s>]",
    "rdf": r'(?ims)<.*?\w:RDF\s|<.*?<Ontology\s|[\[{].*?"@(context|graph|id)"\s*:'
    r"|(\s*#[^\n]*\n)*+\s*(@?(prefix\s+[\w.-]*:|base)\s*<|<\w+:[^>\s]+>\s+<)",
    "html": r"(?i)<(!doctype html|html)",
    "json": r'\[\s*[\[\]{]|\{\s*["}]',
    "strictdoc": r"\[DOCUMENT\]\s",
}


def kind_of(path: Path) -> str:
    if path.is_dir():
        counts = holdings(path)
        return max(counts, key=counts.__getitem__, default="code")
    if not path.is_file():
        raise ReqgraphError(f"{path} is no regular file. Save the input as one.")
    if path.suffix.lower() not in SUFFIXES:
        from reqgraph.loaders.code import is_source_file

        if is_source_file(path):
            return "code"
    if not (start := starts_with(path)):
        raise ReqgraphError(f"{path} is empty.")
    # The signs are ASCII, so without its zero bytes UTF-16 reads as UTF-8 does.
    head = start.replace(b"\0", b"").decode(errors="ignore").lstrip("\ufeff \t\r\n")
    found, named = _format(path, start, head), SUFFIXES.get(path.suffix.lower())
    if found == "text" and named in ("csv", "markdown", "strictdoc", "rdf"):
        found = named
    elif found in ("json", "html") and named == "markdown":
        found = "markdown"
    elif found == "text" and path.suffix.lower() in PLAIN:
        found = _plain_format(head)
    elif named and named != found and (named, found) != ("json", "rdf"):
        raise ReqgraphError(
            f"{path} is named as {FORMATS[named][1]}, but its content is {FORMATS[found][1]}. "
            "Export it again, or give it the right suffix."
        )
    elif found in ("text", "html"):
        raise ReqgraphError(
            f"{path} is in no format that reqgraph knows. It reads {' '.join(SUFFIXES)} .txt and "
            "source code. If it is plain text, add --kind text, or --kind table."
        )
    if found == "rdf":
        from reqgraph.loaders.rdf import rdf_kind

        return rdf_kind(path)
    return FORMATS[found][2]


def _format(path: Path, start: bytes, head: str) -> str:
    if start.startswith(b"PK\x03\x04"):
        return _packed_format(path)
    if head.startswith("%PDF-"):
        return "pdf"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        if SUFFIXES.get(path.suffix.lower()) == "workbook":
            return "workbook"
        raise ReqgraphError(
            f"{path} is an old or password-protected Office file. "
            "Save it as .docx or .xlsx, with no password."
        )
    return next((name for name, sign in SIGNS.items() if re.match(sign, head)), "text")


def _packed_format(path: Path) -> str:
    archive = open_zip(path)
    names = [name.lower() for name in archive.namelist()]
    if any(name.startswith("word/") for name in names):
        return "word"
    if any(name.startswith("xl/") for name in names) or path.suffix.lower() == ".ods":
        return "workbook"
    if any(name.endswith(".reqif") for name in names):
        return "reqif"
    raise ReqgraphError(f"{path} is an archive with no workbook, Word document or ReqIF in it.")


def _plain_format(head: str) -> str:
    from reqgraph.loaders.table import has_header

    if re.search(r"(?m)^#{1,6} \S", head):
        return "markdown"
    return "csv" if has_header(head) else "text"


def holdings(folder: Path) -> dict[str, int]:
    """How many files of each kind a folder has, if any of them are a specification."""
    names = (name.lower() for _, names in authored(folder) for name in names)
    if not any(name.endswith((".sdoc", ".doorstop.yml")) for name in names):
        return {}
    from reqgraph.loaders.code.walk import list_sources
    from reqgraph.loaders.doorstop import doorstop_files
    from reqgraph.loaders.strictdoc import strictdoc_files

    counts = {"strictdoc": len(strictdoc_files(folder)), "doorstop": len(doorstop_files(folder))}
    return counts | {"code": len(list_sources(folder).sources)} if any(counts.values()) else {}
