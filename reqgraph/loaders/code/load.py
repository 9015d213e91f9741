"""A source tree in, a Batch out."""

from collections import Counter
from pathlib import Path, PurePosixPath

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.code.languages import is_source_file, language_of, languages
from reqgraph.loaders.code.outline import Unit
from reqgraph.loaders.code.syntax import Syntax, parse
from reqgraph.loaders.code.units import SourceFile, read_units
from reqgraph.loaders.code.walk import Listing, list_sources, shown
from reqgraph.loaders.files import read_text
from reqgraph.ontology.batch import Batch, Claim, Mention, Node, Problem, Value, digest, node_uri
from reqgraph.ontology.document import Entry, pack
from reqgraph.progress import Progress, silent

MEGABYTES = 2


def load_code(path: Path, source: str, progress: Progress = silent) -> Batch:
    """The files and classes of a folder or of one source file, and the links between them."""
    root = path.resolve()
    listing = list_sources(root)
    batch = Batch(problems=listing.problems, read=len(listing.sources))
    for done, found in enumerate(listing.sources, 1):
        where = shown(found, root)
        try:
            text = read_text(found, MEGABYTES).replace("\r\n", "\n")
        except ReqgraphError as error:
            batch.problems.append(Problem(where, str(error)))
            continue
        language = language_of(found, text)
        syntax = parse(text, language)
        file = read_units(PurePosixPath(where), language, syntax, False)
        batch.nodes += [_node(unit, file, syntax, source) for unit in file.units]
    return batch


def _node(unit: Unit, file: SourceFile, syntax: Syntax, source: str) -> Node:
    path = str(file.path)
    entries = (Entry(*key, line, times) for key, (line, times) in unit.entries.items())
    properties: dict[str, Value] = {
        "name": unit.inner[-1] if unit.inner else file.path.name,
        "path": path,
        "language": file.language.name,
        **({"package": ".".join(unit.package)} if unit.package else {}),
        "line": unit.line,
        "endLine": unit.end_line,
        "test": file.test,
        "document": pack(entries),
    }
    text = "".join("".join(syntax.text(*extent).split()) for extent in unit.extents)
    kind = "CodeClass" if unit.inner else "CodeFile"
    uri = node_uri(source, path, unit.id)
    return Node(uri, kind, unit.id, source, path, digest(text), properties=properties)
