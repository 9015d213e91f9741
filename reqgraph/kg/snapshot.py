"""One state of the graph in memory, which remembers what was worked out from it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from copy import copy
from itertools import count, product
from operator import itemgetter
from typing import Any, get_args

from reqgraph.kg.links import Link, Status
from reqgraph.kg.store import Names, T
from reqgraph.ontology.batch import Node

Shelf = tuple[Hashable, ...]  # ("node", class, retired) or ("link", relation, status, retired)
ANY_NODE: Shelf = ("node",)
ANY_LINK: Shelf = ("link",)

_stamps = count(1)


class Snapshot:
    """Never changed once made, so readers need no lock.

    Records lie on shelves, and a successor copies only the shelves that differ. The indexes are
    shared with all successors: they only grow, and the shelves have the last word.
    """

    def __init__(self) -> None:
        self._revision = ""
        self._shelves: dict[Shelf, dict[str, Any]] = {}
        self._stamps: dict[Shelf, int] = {}
        self._homes: dict[str, tuple[Shelf, ...]] = {}  # by a node's URI or a link's id
        self._named: dict[str, set[str]] = defaultdict(set)
        self._touching: dict[str, set[str]] = defaultdict(set)
        self._proposed: dict[str, Link] = {}  # those that are no longer proposals
        self._results: dict[Hashable, tuple[Any, dict[Shelf, int | None]]] = {}
        self._read: set[Shelf] = set()

    def after(
        self, revision: str, put: Iterable[Node | Link], gone: Iterable[str] = ()
    ) -> "Snapshot":
        """The next state. `gone` has URIs of nodes and ids of links."""
        new = copy(self)
        new._revision, new._shelves, new._stamps = revision, {**self._shelves}, {**self._stamps}
        opened: dict[Shelf, Shelf] = {}

        def open_shelf(shelf: Shelf) -> Shelf:
            if shelf not in opened:
                opened[shelf] = shelf
                new._shelves[shelf] = self._shelves.get(shelf, {}).copy()
                new._stamps[shelf] = new._stamps[shelf[:1]] = next(_stamps)
            return opened[shelf]

        changed = {record[0]: record for record in put}
        for key in {*gone, *changed} & self._homes.keys():
            for home in self._homes[key]:
                if (old := self._shelves.get(home, {}).get(key)) is None:
                    continue
                if old == changed.get(key):
                    del changed[key]
                else:
                    del new._shelves[open_shelf(home)][key]
                    if "proposed" in home and key not in changed:
                        self._proposed[key] = old
        for key, record in changed.items():
            if isinstance(record, Node):
                shelf = open_shelf(("node", record.kind, record.retired))
                self._named[record.id].add(key)
            else:
                shelf = open_shelf(("link", record.relation, record.status, record.retired))
                self._touching[record.source].add(key)
                self._touching[record.target].add(key)
            new._shelves[shelf][key] = record
            if shelf not in (homes := self._homes.get(key, ())):
                self._homes[key] = (*homes, shelf)
        return new

    def recall(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(self, *arguments)`, done again only if a shelf that it read has changed."""
        key, stamps = (work, arguments), self._stamps
        known = self._results.get(key)
        if known is None or any(stamps.get(shelf) != stamp for shelf, stamp in known[1].items()):
            watched = copy(self)
            watched._read = set()
            known = work(watched, *arguments), {shelf: stamps.get(shelf) for shelf in watched._read}
            self._results[key] = known
        self._read.update(known[1])
        result: T = known[0]
        return result

    def withdrawn(self, ids: Collection[str]) -> list[Link]:
        """Proposals that an earlier state had and this one lacks, if their ends are still there."""
        gone = {*ids} - {link.id for link in self.links(ids=ids, retired=None)}
        links = [self._proposed[key] for key in gone if key in self._proposed]
        return [link for link in links if len(self.nodes(uris=(link.source, link.target))) == 2]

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
        """The properties are there anyway, so `brief` keeps them."""
        keys = uris if uris is not None or ids is None else _union(self._named, ids)
        found: list[Node] = self._find(ANY_NODE, keys, kinds, retired=retired)
        if kinds is None:  # a node that was found can change only with its shelf
            whole = uris is not None and len(found) == len(set(uris))
            self._read.update({("node", n.kind, n.retired) for n in found} if whole else [ANY_NODE])
        if ids is not None:
            wanted = set(ids)
            found = [node for node in found if node.id in wanted]
        return found if sources is None else [node for node in found if node.source in sources]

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
        keys = ids
        if touching is not None:
            keys = _union(self._touching, touching)
            keys = keys if ids is None else keys.intersection(ids)
        if statuses is None:
            statuses = ("declared", "approved") if suspect else get_args(Status)
        found: list[Link] = self._find(ANY_LINK, keys, relations, statuses, retired=retired)
        if relations is None:
            self._read.add(ANY_LINK)
        if stated_in is None and service is None and suspect is None:
            return found
        return [
            link
            for link in found
            if suspect in (None, link.suspect)
            and service in (None, link.service)
            and (stated_in is None or stated_in in link.stated_in)
        ]

    def revision(self) -> str:
        self._read.update((ANY_NODE, ANY_LINK))
        return self._revision

    def changes_since(self, revision: str) -> set[str] | None:
        return set() if revision == self.revision() else None

    def _find(
        self, sort: Shelf, keys: Names, kinds: Names, *more: Collection[str], retired: bool | None
    ) -> list[Any]:
        present = {shelf[1] for shelf in self._shelves if shelf[:1] == sort}
        states = (False, True) if retired is None else (retired,)
        wanted = set(product(sort, present if kinds is None else kinds, *more, states))
        if kinds is not None:
            self._read.update(wanted)
        shelves = {shelf: self._shelves[shelf] for shelf in wanted & self._shelves.keys()}
        if keys is None:
            found = [record for shelf in shelves.values() for record in shelf.values()]
        else:
            found = [
                record
                for key in set(keys)
                for home in self._homes.get(key, ())
                if home in shelves and (record := shelves[home].get(key))
            ]
        found.sort(key=itemgetter(0))
        return found


def _union(index: dict[str, set[str]], keys: Iterable[str]) -> set[str]:
    return set().union(*(index.get(key, ()) for key in keys))
