"""Naming the ends of links for another project, and finding those that another one named."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator

import orjson

from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import MADE_KEY, Node, file_order, wording
from reqgraph.project.ledger.entries import End
from reqgraph.project.names import BOOKKEEPING
from reqgraph.project.sources.identity import NUMBERING, REVISION, SHIFTED
from reqgraph.project.sources.likeness import rewordings
from reqgraph.services.check.names import fresh_key, locations

Sought = tuple[End, str]
"""An end, and the digest that it had when the decision was made."""


class Ends:
    def __init__(self, graph: Graph) -> None:
        schema = schema_of(graph)
        self._items, self._code = set(schema.item_kinds()), set(schema.kinds("CodeUnit"))
        rest = schema.classes.keys() - BOOKKEEPING - self._items - {"Review"}
        nodes = graph.nodes(kinds=[*self._items, "Review"], retired=None)
        nodes += graph.nodes(kinds=rest, retired=None, brief=True)
        self.nodes = {n.uri: n for n in sorted(nodes, key=lambda n: (n.retired, file_order(n)))}
        self._graph, self._files = graph, locations(graph)
        alike = _index((self._state(node), node) for node in self.nodes.values()).values()
        self._copies = {n.uri: at for copies in alike for at, n in enumerate(copies) if at}
        self._texts = Counter(
            (self._file(n), n.digest) for n in nodes if n.source and not n.retired
        )
        self._keys = Counter((n.source, n.part, n.id) for n in nodes if not n.retired)

    def name(self, node: Node, then: str) -> End:
        """`then` is its digest in the decision's basis."""
        file, part, key, _ = self._state(node)
        loose = self._loose(node)
        unsure = loose or node.retired or (file, then) in self._texts
        twin = node.kind in self._items and not loose and self._texts[file, node.digest] > 1
        return End(
            *(file, part, key),
            digest=node.digest if unsure and then != node.digest else "",
            twin=twin,
            copy=self._copies.get(node.uri, 0),
            gone=node.retired,
            text=wording(node) if loose and node.kind in self._items else "",
        )

    def states(self) -> Iterator[Node]:
        """Each node as it is, and with every key and text that it has had."""
        yield from self.nodes.values()
        for version in self._graph.nodes(kinds=["Version"]):
            for uri, old in orjson.loads(version.text("before")).items():
                if old and uri in self.nodes:
                    yield self.nodes[uri]._replace(id=old[1], part=old[2], digest=old[3])

    def find(self, sought: Collection[Sought]) -> tuple[dict[Sought, Node], list[Node]]:
        """The nodes that are found, and those of them that only similar words speak for."""
        files = self._files | {file: file for file in self._files.values()}
        states = list(self.states())
        exact = _index((self._state(node), node) for node in states)
        anywhere = _index(((fresh_key(node), node.digest), node) for node in states)
        found: dict[Sought, Node] = {}
        left: dict[Sought, End] = {}
        for each in sought:
            end, then = each
            end = end._replace(file=files.get(end.file, end.file), digest=end.digest or then)
            if end.file not in files:  # imported from another path, or not at all
                options = anywhere.get((end.key, end.digest), [])
                options = options if len(options) == 1 and not end.gone else []
            elif not (options := exact.get(end[:4], [])):
                left[each] = end
            if end.copy < len(options):
                found[each] = self.nodes[options[end.copy].uri]
        if not left:
            return found, []
        self._by_text(left, found, states)
        self._by_key(left, found)
        return found, self._by_wording(left, found)

    def _by_text(
        self, left: dict[Sought, End], found: dict[Sought, Node], states: list[Node]
    ) -> None:
        """As in an import, a key that is still there is trusted until keys are seen to shift."""
        texts = _index(((self._file(node), node.digest), node) for node in states)
        keys = {(self._file(n), n.id) for n in self.nodes.values() if not n.retired}
        same = {
            each: self.nodes[options[0].uri]
            for each, end in left.items()
            if end.file and not (end.gone or end.twin or end.copy)
            if len(options := texts.get((end.file, end.digest), [])) == 1
        }
        moved = {n.uri: n.source for (end, _), n in same.items() if end.key != fresh_key(n)}
        shifted = Counter(moved.values())
        for each, node in same.items():
            end = left[each]
            renumbered = shifted[node.source] >= SHIFTED or NUMBERING.match(end.key)
            if (
                end.text
                or (end.file, end.key) not in keys
                or (node.kind in self._items and renumbered)
            ):
                found[each] = node
                del left[each]

    def _by_key(self, left: dict[Sought, End], found: dict[Sought, Node]) -> None:
        """An end goes where its later decisions went. No key is taken from a text that moved."""
        known = {end: node for (end, _), node in found.items() if not end.text}
        taken = {node.uri for end, node in known.items() if end.key != fresh_key(node)}
        ways: list[Callable[[str, str, str], Hashable]] = [
            lambda file, part, key: (file, part, REVISION.sub("", key)),
            lambda file, part, key: (file, key) if file else (part, key),
            _code_name,
        ]
        free = [node for node in self.nodes.values() if node.uri not in taken]
        for way in ways:
            pool = [node for node in free if way is not _code_name or node.kind in self._code]
            index = _index((way(*self._state(node)[:3]), node) for node in pool)
            for each, end in list(left.items()):
                options = [] if end.text else index.get(way(*end[:3]), [])
                live = [] if end.gone else [node for node in options if not node.retired]
                options = live or [node for node in options if node.retired]
                if node := known.get(each[0]) or (options[0] if len(options) == 1 else None):
                    found[each] = node
                    del left[each]

    def _by_wording(self, left: dict[Sought, End], found: dict[Sought, Node]) -> list[Node]:
        ends = sorted({end for end in left.values() if end.text and not end.gone})
        texts = {(end.file, end.text, end.copy): None for end in ends}
        taken, matched = {node.uri for node in found.values()}, {}
        for file in {end.file for end in ends}:
            here = [
                node._replace(kind="")
                for node in self.nodes.values()
                if node.kind in self._items and self._file(node) == file and not node.retired
            ]
            keys = [key for key in texts if key[0] == file]
            old = [Node(str(n), "", "", properties={"text": key[1]}) for n, key in enumerate(keys)]
            new = [node for node in here if node.uri not in taken and self._loose(node)]
            for was, now in rewordings(old, new, here):
                matched[keys[int(was.uri)]] = self.nodes[now.uri]
        for each, end in left.items():
            if not end.gone and (node := matched.get((end.file, end.text, end.copy))):
                found[each] = node
        return list(matched.values())

    def _file(self, node: Node) -> str:
        return self._files.get(node.source, node.source)

    def _state(self, node: Node) -> tuple[str, str, str, str]:
        """A label's value is in no file, and two labels can have the same one."""
        part = node.part or ("" if node.source else node.kind)
        return self._file(node), part, fresh_key(node), node.digest

    def _loose(self, node: Node) -> bool:
        return bool(MADE_KEY.fullmatch(node.id)) or self._keys[node.source, node.part, node.id] > 1


def _code_name(file: str, part: str, key: str) -> Hashable:
    """A file that moved keeps its own name, and so does a class."""
    name = part.rpartition("/")[2]
    return file, name, "" if key == part else key.rpartition(".")[2]


def _index(nodes: Iterable[tuple[Hashable, Node]]) -> dict[Hashable, list[Node]]:
    found: dict[Hashable, dict[str, Node]] = defaultdict(dict)
    for key, node in nodes:
        found[key].setdefault(node.uri, node)
    return {key: list(alike.values()) for key, alike in found.items()}
