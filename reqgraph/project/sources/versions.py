"""The earlier versions of each source, and the difference between two versions."""

import re
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.store import Graph, remembered
from reqgraph.ontology.batch import Node, Value, file_order, node_uri

Run = tuple[Literal["kept", "removed", "added"], str]

WORDED = ("name", "title", "text")


class Change(NamedTuple):
    """`words` is the new text and the old one as runs that were kept, removed or added."""

    change: Literal["added", "removed", "reworded", "renamed"]
    id: str
    old_id: str | None
    kind: str
    before: str | None
    after: str | None
    words: list[Run]


class Difference(NamedTuple):
    old: str
    new: str
    added: list[Change]
    removed: list[Change]
    reworded: list[Change]
    renamed: list[Change]
    unchanged: int


class Earlier(NamedTuple):
    until: str
    digest: str
    text: str


def record_version(
    editor: Editor, source: str, before: Mapping[str, Node], after: Collection[Node]
) -> None:
    """Keep what is needed to go back from `after` to `before`, if they differ."""
    now = {node.uri: node for node in after}
    undo: dict[str, object] = dict.fromkeys(now.keys() - before.keys())
    for uri, old in before.items():
        if uri not in now or (old.id, old.digest) != (now[uri].id, now[uri].digest):
            kept = {
                name: old.properties[name] for name in (*WORDED, "row") if name in old.properties
            }
            undo[uri] = (old.kind, old.id, old.part, old.digest, kept)
    if undo:
        number = str(last_version(editor.graph, source) + 1)
        packed = orjson.dumps(undo, option=orjson.OPT_SORT_KEYS).decode()
        uri = node_uri("", f"version-{number}", source)
        order = len(editor.graph.nodes(kinds=["Version"], brief=True)) + 1
        properties: dict[str, Value] = {"at": editor.now, "before": packed, "sequence": order}
        editor.put_nodes([Node(uri, "Version", source, part=number, properties=properties)])


def last_version(graph: Graph, source: str) -> int:
    """The first import is version 1, and needs no record."""
    return len(graph.nodes(kinds=["Version"], ids=[source], brief=True)) + 1


def last_changed(graph: Graph) -> str:
    if not (versions := graph.nodes(kinds=["Version"])):
        raise ReqgraphError(
            "No source has a second version yet. Import one, or name two sources or files."
        )
    return max(versions, key=lambda version: int(version.text("sequence"))).id


def version(graph: Graph, source: str, number: int) -> list[Node]:
    last = last_version(graph, source)
    if not 1 <= number <= last:
        have = f"the versions 1 to {last}" if last > 1 else "only one version so far"
        raise ReqgraphError(f"{source} has {have}.")
    nodes = {node.uri: node for node in graph.nodes(sources=[source])}
    later = [v for v in graph.nodes(kinds=["Version"], ids=[source]) if int(v.part) > number]
    for step in sorted(later, key=lambda v: -int(v.part)):
        for uri, old in orjson.loads(step.text("before")).items():
            nodes.pop(uri, None)
            if old:
                kind, key, part, digest, properties = old
                nodes[uri] = Node(uri, kind, key, source, part, digest, properties=properties)
    return list(nodes.values())


@remembered
def earlier_texts(graph: Graph) -> dict[str, list[Earlier]]:
    """By URI, what each import replaced, oldest first."""
    found: dict[str, list[Earlier]] = {}
    for step in sorted(graph.nodes(kinds=["Version"]), key=lambda v: int(v.text("sequence"))):
        for uri, old in orjson.loads(step.text("before")).items():
            if old:
                text = text_of(Node(uri, old[0], old[1], properties=old[4]))
                found.setdefault(uri, []).append(Earlier(step.text("at"), old[3], text))
    return found


def difference(names: tuple[str, str], old: Collection[Node], new: Collection[Node]) -> Difference:
    """The same item has the same URI in both versions."""
    left = {node.uri: node for node in sorted(old, key=file_order)}
    changes = []
    for node in sorted(new, key=file_order):
        was, text = left.pop(node.uri, None), text_of(node)
        if was is None:
            changes.append(Change("added", node.id, None, node.kind, None, text, []))
        elif was.digest != node.digest:
            words = word_difference(text_of(was), text)
            changes.append(
                Change("reworded", node.id, was.id, node.kind, text_of(was), text, words)
            )
        elif was.id != node.id:
            changes.append(Change("renamed", node.id, was.id, node.kind, text, text, []))
    unchanged = len(new) - len(changes)
    changes += [Change("removed", n.id, n.id, n.kind, text_of(n), None, []) for n in left.values()]
    added, removed, reworded, renamed = (
        [change for change in changes if change.change == name] for name in Difference._fields[2:6]
    )
    return Difference(*names, added, removed, reworded, renamed, unchanged)


def word_difference(before: str, after: str) -> list[Run]:
    from rapidfuzz.distance import Levenshtein

    old, new = (re.findall(r"\s*(?:\w+(?:[.,'’-]\w+)*|\S)", text) for text in (before, after))
    plain = [[word.strip() for word in words] for words in (old, new)]
    runs: list[Run] = []
    removed = added = ""
    for tag, i, j, k, m in [*Levenshtein.opcodes(*plain), ("equal", 0, 0, 0, 0)]:
        if tag == "equal":
            runs += [("removed", removed), ("added", added), ("kept", "".join(new[k:m]))]
            removed = added = ""
        else:
            removed, added = removed + "".join(old[i:j]), added + "".join(new[k:m])
    return [run for run in runs if run[1]]


def text_of(node: Node) -> str:
    return ": ".join(filter(None, map(node.text, WORDED)))
