"""A whole project from one store to another."""

from collections.abc import Collection
from typing import NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import Link
from reqgraph.kg.store import Graph, Store, Transaction
from reqgraph.ontology.batch import Node
from reqgraph.progress import Progress


class Copied(NamedTuple):
    nodes: int
    links: int


def copy_project(origin: Store, destination: Store, name: str, progress: Progress) -> Copied:
    progress("Copying", 0, 1)
    nodes, links = origin.read(lambda graph: (graph.nodes(retired=None), graph.links(retired=None)))
    progress("Copying", 1, 1)
    refusal = f"There is already a project in {name}. It is not overwritten."
    fill(destination, nodes, links, refusal, progress)
    return Copied(len(nodes), len(links))


def fill(
    store: Store, nodes: Collection[Node], links: Collection[Link], refusal: str, progress: Progress
) -> None:
    """Write a whole project into an empty store."""

    def work(transaction: Transaction) -> None:
        check_empty(transaction, refusal)
        editor = Editor(transaction)
        progress("Storing", 0, 2)
        editor.put_nodes([node for node in nodes if node.kind == "Extension"])
        editor.put_nodes([node for node in nodes if node.kind != "Extension"])
        progress("Storing", 1, 2)
        editor.put_links(links)

    store.write(work)
    progress("Storing", 2, 2)


def check_empty(graph: Graph, refusal: str) -> None:
    if graph.nodes(kinds=["Source"], retired=None, brief=True):
        raise ReqgraphError(refusal)
