"""What every store offers. `tests/kg/test_store_contract.py` holds each of them to it."""

from collections.abc import Callable, Collection, Hashable
from functools import cached_property, wraps
from typing import Any, Protocol, TypeVar, cast

from reqgraph.kg.links import Link, Status
from reqgraph.ontology.batch import Node, file_order
from reqgraph.ontology.schema import Schema, read_schema

T = TypeVar("T")
Work = TypeVar("Work", bound=Callable[..., Any])
Names = Collection[str] | None


class Graph(Protocol):
    """One state of the graph. Filters combine with "and"; None means any."""

    def nodes(
        self,
        *,
        uris: Names = None,
        kinds: Names = None,
        sources: Names = None,
        ids: Names = None,
        retired: bool | None = False,
        brief: bool = False,
    ) -> list[Node]:
        """Nodes in the order of their URIs; `brief` may leave out their properties."""

    def links(
        self,
        *,
        ids: Names = None,
        relations: Names = None,
        statuses: Collection[Status] | None = None,
        touching: Names = None,
        stated_in: str | None = None,
        service: str | None = None,
        suspect: bool | None = None,
        retired: bool | None = False,
    ) -> list[Link]:
        """Links in the order of their ids; `touching` names URIs at either end."""

    def revision(self) -> str:
        """A token that no other state of any project has."""

    def changes_since(self, revision: str) -> set[str] | None:
        """The URIs of nodes that were written or deleted, or that such a link starts from.

        None when the store cannot tell, as for the revision of another project.
        """


class Transaction(Graph, Protocol):
    """Unchecked writes; product code writes through `Editor`. Reads see earlier writes."""

    def put_nodes(self, nodes: Collection[Node]) -> None: ...

    def put_links(self, links: Collection[Link]) -> None: ...

    def delete_nodes(self, uris: Collection[str]) -> None:
        """Delete nodes that no link touches."""

    def delete_links(self, links: Collection[Link]) -> None: ...


class Store(Protocol):
    """`work` may be run again after a conflict, so it must change nothing outside the store."""

    def exists(self) -> bool:
        """Whether it holds a project. The first write makes one; a read before that is an error."""

    def read(self, work: Callable[[Graph], T]) -> T: ...

    def survey(self, work: Callable[[Graph], T]) -> T:
        """A long read, which may see links that people decide on meanwhile in either state."""

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` alone among writers. All of it lands, or none if it raises."""


class Remembering:
    """A transaction's `remembered` results. Whatever writes must clear them."""

    @cached_property
    def results(self) -> dict[Hashable, Any]:
        return {}

    def recall(self, work: Callable[..., T], *arguments: Hashable) -> T:
        if (key := (work, arguments)) not in self.results:
            self.results[key] = work(self, *arguments)
        result: T = self.results[key]
        return result


def remembered(work: Work) -> Work:
    """A graph that can `recall` keeps the result for as long as it holds, so no caller may change
    it. `work` takes the graph, and then by position arguments that have few possible values."""

    @wraps(work)
    def recalling(graph: Graph, *arguments: object) -> object:
        recall = getattr(graph, "recall", None)
        return recall(work, *arguments) if recall else work(graph, *arguments)

    return cast(Work, recalling)


def extensions_of(graph: Graph) -> list[str]:
    return [node.text("text") for node in graph.nodes(kinds=["Extension"])]


@remembered
def schema_of(graph: Graph) -> Schema:
    return read_schema(*extensions_of(graph))


@remembered
def requirements_of(graph: Graph) -> list[Node]:
    """Of every kind, in the order of their files."""
    return sorted(graph.nodes(kinds=schema_of(graph).kinds("Requirement")), key=file_order)


def higher_sources(graph: Graph) -> dict[str, str]:
    """The source that each one refines, or an empty name."""
    return {source.id: source.text("higherSource") for source in graph.nodes(kinds=["Source"])}


def ends_of(graph: Graph, links: Collection[Link], *, brief: bool = True) -> dict[str, Node]:
    uris = {link.source for link in links} | {link.target for link in links}
    return {node.uri: node for node in graph.nodes(uris=uris, retired=None, brief=brief)}
