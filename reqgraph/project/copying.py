"""A whole project from one store to another."""

from typing import NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.store import Store, Transaction
from reqgraph.progress import Progress


class Copied(NamedTuple):
    nodes: int
    links: int


def copy_project(origin: Store, destination: Store, name: str, progress: Progress) -> Copied:
    progress("Copying", 0, 3)
    nodes, links = origin.read(lambda graph: (graph.nodes(retired=None), graph.links(retired=None)))

    def work(transaction: Transaction) -> None:
        if transaction.nodes(kinds=["Source"], retired=None, brief=True):
            raise ReqgraphError(f"There is already a project in {name}. It is not overwritten.")
        editor = Editor(transaction)
        progress("Copying", 1, 3)
        editor.put_nodes([node for node in nodes if node.kind == "Extension"])
        editor.put_nodes([node for node in nodes if node.kind != "Extension"])
        progress("Copying", 2, 3)
        editor.put_links(links)

    destination.write(work)
    progress("Copying", 3, 3)
    return Copied(len(nodes), len(links))
