"""Triples from Turtle, N-Triples, JSON-LD or RDF/XML, within limits and with nothing fetched.

Oxigraph expands any entity, takes XML that is cut short for whole, and overflows its stack on
some deep structures, so a file is checked before it gets there.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote
from xml.parsers import expat

from pyoxigraph import Quad, RdfFormat, parse

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import NESTING, UNPACKED_MEGABYTES, read_bytes, read_text
from reqgraph.ontology.nesting import too_deep
from reqgraph.ontology.schema import OWL, PREFIXES, RDF, RDFS, RG

ENTITY_GROWTH = 10  # times the file's size; FIBO, which abbreviates every IRI, grows by under half
HEAD_BYTES = 4_096
BACKUP = re.compile(rb'[<"]urn:reqgraph:backup[>"]|<urn:reqgraph:core> (a |<[^>]*#type>)')
EXTENDING = {
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(OWL + "inverseOf", PREFIXES["schema"] + "domainIncludes"),
}
XML = re.compile(rb"\s*<(\?xml|!|[\w:.-]+\s|html>)")
JSON = re.compile(rb"\s*(\[\s*)?\{")
CONTEXT = re.compile(rb"@context|\\u00[4-7]")  # any letter of the keyword may be escaped
OTHER_OWL = re.compile(rb"(?:\s|#.*)*+((Prefix|Ontology)(\s*\(|:\s)|format-version:)")
SAVE_AS = "In Protégé, choose File > Save as, and then Turtle or RDF/XML."


def rdf_kind(path: Path) -> Literal["backup", "ontology", "extension"]:
    """An export is known by its first lines, unless another tool has saved it again."""
    try:
        with path.open("rb") as file:
            if BACKUP.search(file.read(HEAD_BYTES)):
                return "backup"
    except OSError as error:
        raise ReqgraphError(f"{path} cannot be read: {error.strerror}.") from error
    text, extends = read_text(path), False
    for triple in _triples(path, text.encode(), lenient=True) if RG in text else ():
        predicate, target = triple.predicate.value, getattr(triple.object, "value", "")
        if (predicate, target) == (RDF + "type", RG + "Resource"):
            return "backup"
        service = (predicate, target) == (RDFS + "subClassOf", RG + "Service")
        extends |= predicate in EXTENDING and target.startswith(RG) and not service
    return "extension" if extends else "ontology"


def backup_triples(path: Path) -> Iterator[Quad]:
    """An export is UTF-8, and a guess at its encoding could only change its text."""
    return _triples(path, read_bytes(path, UNPACKED_MEGABYTES), lenient=False)


def ontology_triples(path: Path) -> Iterator[Quad]:
    """Published ontologies have faulty IRIs and language tags, which do a feature no harm."""
    return _triples(path, read_text(path).encode(), lenient=True)


def _triples(path: Path, data: bytes, *, lenient: bool) -> Iterator[Quad]:
    data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    form = RdfFormat.JSON_LD if JSON.match(data) else RdfFormat.TURTLE
    try:
        if XML.match(data):
            form = RdfFormat.RDF_XML
            data = _checked_xml(path, data.lstrip())
        elif OTHER_OWL.match(data):
            raise ReqgraphError(f"{path} is in functional, Manchester or OBO syntax. {SAVE_AS}")
        elif too_deep(data):
            raise ReqgraphError(f"{path} nests deeper than the limit of {NESTING}.")
        if form == RdfFormat.JSON_LD and CONTEXT.search(data):
            json.loads(data, object_hook=lambda found: _check_contexts(path, found))
        yield from parse(data, form, base_iri=f"file:///{quote(path.name)}", lenient=lenient)
    except (SyntaxError, ValueError, expat.ExpatError) as error:
        line = f", line {n}" if (n := getattr(error, "lineno", None)) else ""
        cause = re.sub(r"^Parser error.*?: |: line \d+.*", "", getattr(error, "msg", str(error)))
        cause = " ".join(cause[:200].split()).rstrip(".")
        raise ReqgraphError(
            f"{path}{line}: the file is cut short or is not {form.name}: {cause}."
        ) from error
    except MemoryError as error:
        raise ReqgraphError(f"{path} has a value over the limit of 16 MB.") from error


def _check_contexts(path: Path, found: dict[str, Any]) -> dict[str, Any]:
    if "@context" not in found and "@import" not in found:
        return found
    stated = found.get("@import", found.get("@context"))
    for context in stated if isinstance(stated, list) else [stated]:
        if isinstance(context, str):
            raise ReqgraphError(
                f"{path} takes its @context from {context}, and nothing is ever fetched. "
                "Put the context into the file, or save it as Turtle."
            )
        if isinstance(context, dict):
            uses = {term: _terms_used(term, context) for term in context}
            if sum(bool(uses[term]) for term in set().union(*uses.values())) > NESTING:
                raise ReqgraphError(f"{path} has over {NESTING} @context terms built on others.")
    return found


def _terms_used(term: str, context: dict[str, Any]) -> set[str]:
    stated = context[term]
    parts = [term, *(stated.values() if isinstance(stated, dict) else [stated])]
    names = {n for part in parts if isinstance(part, str) for n in (part, part.partition(":")[0])}
    return {name for name in names if name in context} - {term}


def _checked_xml(path: Path, data: bytes) -> bytes:
    """The root element, after a DOCTYPE that has only the entities that passed."""
    parser = expat.ParserCreate("utf-8", namespace_separator="")
    uses = cache(lambda: Counter(re.findall(rb"&([^&;\s]++);", data)))
    entities: list[str] = []
    growth = depth = root = 0

    def refuse(why: str) -> None:
        raise ReqgraphError(f"{path}, line {parser.CurrentLineNumber}: {why}")

    def entity(name: str, parameter: bool, value: str | None, *_: object) -> None:
        nonlocal growth
        growth += uses()[name.encode()] * len(value or "")
        if parameter or value is None or re.search('[&<>"]', value):
            refuse(f"the entity {name} is not a plain abbreviation, so it is not read. {SAVE_AS}")
        if growth > min(ENTITY_GROWTH * len(data), UNPACKED_MEGABYTES * 1_000_000):
            refuse(f"entities would make the file too large, so they are not expanded. {SAVE_AS}")
        entities.append(f'<!ENTITY {name} "{value}">')

    def doctype(name: str, system: str | None, *_: object) -> None:
        if system and name != "html":
            refuse(f"its DOCTYPE lies in {system}, and nothing is ever fetched. {SAVE_AS}")

    def start(name: str, _: object) -> None:
        nonlocal depth, root
        if not depth:
            root = parser.CurrentByteIndex
            if name != RDF + "RDF":
                refuse(f"this is {'OWL/' * (name == OWL + 'Ontology')}XML, not RDF/XML. {SAVE_AS}")
        depth += 1
        if depth > NESTING:
            refuse(f"elements nest deeper than the limit of {NESTING}.")

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser.EntityDeclHandler, parser.StartDoctypeDeclHandler = entity, doctype
    parser.AttlistDeclHandler = lambda *_: refuse(f"a DOCTYPE may only abbreviate. {SAVE_AS}")
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.Parse(data, True)
    return f"<!DOCTYPE RDF [{''.join(entities)}]>".encode() + memoryview(data)[root:]
