"""A project's extension of the ontology, from a Turtle file."""

from pathlib import Path

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import read_text
from reqgraph.ontology.batch import Batch, Node, digest, node_uri
from reqgraph.ontology.schema import read_turtle

MEGABYTES = 1


def load_extension(path: Path, source: str) -> Batch:
    text = read_text(path, MEGABYTES).replace("\r\n", "\n")
    try:
        triples = read_turtle(text)
    except SyntaxError as error:
        raise ReqgraphError(f"{path} is not valid Turtle: {error.msg}") from error
    uri = node_uri(source, "", "extension")
    node = Node(uri, "Extension", source, source, digest=digest(text), properties={"text": text})
    return Batch([node] if triples else [], read=len(triples))
