"""The items and links that any reader finds, as a Batch: keys, identity, outline and limits."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import FIELD_CHARACTERS, NESTING
from reqgraph.ontology.batch import (
    Batch,
    Claim,
    Mention,
    Node,
    Problem,
    Value,
    made_key,
    meaning_digest,
    node_uri,
)
from reqgraph.ontology.labels import RELATIONS
from reqgraph.ontology.schema import Schema

BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class _Stated(NamedTuple):
    where: str
    start: Node | str
    relation: str
    end: Node | str
    near: str


class Items:
    """`mapping` gives the column that the user chose for a field. Readers add to `read` the
    number of records that they meet, and account for each with `add` or `skip`."""

    def __init__(self, source: str, schema: Schema, mapping: Mapping[str, str]) -> None:
        self.source, self.schema, self.mapping = source, schema, mapping
        self.read = 0
        self._batch = Batch()
        self.tables = self._batch.tables
        self._stated: list[_Stated] = []
        self._named: dict[str, list[Node]] = defaultdict(list)
        self._uses: Counter[tuple[str, str]] = Counter()
        self._depths: dict[str, int] = {}
        self._keyless = 0
        self._places: dict[str, list[str]] = defaultdict(list)
        self._later: list[Callable[[], None]] = []

    def note(self, text: str) -> None:
        self._batch.notes.append(text)

    def note_at(self, place: str, text: str) -> None:
        """What holds for many places, as for each table of a document, is said once."""
        self._places[text].append(place)

    def skip(self, where: str, why: str) -> None:
        self._batch.problems.append(Problem(where, why))

    def add(
        self,
        where: str,
        kind: str,
        fields: Mapping[str, str],
        columns: Mapping[str, str] | None = None,
        *,
        part: str = "",
        row: int | None = None,
        under: Node | None = None,
        aliases: Iterable[str] = (),
    ) -> Node | None:
        """Add an item, or report that it has no words.

        `fields` has its `id` and properties, and `columns` all else that is kept. `part` is its
        sheet or document, `row` its place there, and `under` its parent in the outline. Within
        this source, links may also name it by its `aliases`.
        """
        values = {field: normalize("NFC", value) for field, value in fields.items() if value}
        others = {heading: value for heading, value in (columns or {}).items() if value}
        key, types = values.pop("id", ""), self.schema.classes[kind].properties
        others |= {
            name: values.pop(name) for name in RELATIONS if name in values and name not in types
        }
        if max(map(len, (key, *values.values(), *others.values()))) > FIELD_CHARACTERS:
            raise ReqgraphError(f"{where}: a field is over {FIELD_CHARACTERS:,} characters long.")
        first, second = ("title", "text") if kind == "Section" else ("text", "title")
        if first not in values and second in values:
            values[first] = values.pop(second)
        if first not in values and "name" not in values and not (kind == "Section" and key):
            self.skip(where, f"{key or 'it'} has no text")
            return None
        meaning = meaning_digest(
            values.get("title", values.get("name", "")), values.get("text", "")
        )
        if not key:
            self._keyless += kind not in ("Section", "Review")
            key = made_key(kind, meaning)
            self._uses["", key] += 1
            key += f"-{self._uses['', key]}" if self._uses["", key] > 1 else ""
        use = self._uses[part or "/", key] = self._uses[part or "/", key] + 1
        properties = _typed(values, types, where)
        if "row" in types:
            properties["row"] = row or len(self._batch.nodes) + 1
        if others:
            properties["columns"] = orjson.dumps(others).decode()
        uri = node_uri(self.source, part, key) + (f"/{use}" if use > 1 else "")
        node = Node(uri, kind, key, self.source, part, meaning, properties=properties)
        self._batch.nodes.append(node)
        # Nothing links to a risk by its key, which may also be a requirement's.
        for name in {key, *aliases} - {""} if kind != "Risk" else ():
            self._named[name.casefold()].append(node)
        if under:
            self._depths[uri] = self._depths.get(under.uri, 0) + 1
            if self._depths[uri] > NESTING:
                raise ReqgraphError(f"{where}: items nest deeper than the limit of {NESTING}.")
            if self._allowed(node, "isPartOf", under):
                self.structure(node, "isPartOf", under)
        return node

    def structure(self, start: Node, relation: str, end: Node) -> None:
        """A link that the file's layout implies. It does not count among those that it states."""
        self._batch.links.append(Claim(start.uri, relation, end.uri))

    def link(
        self, where: str, start: Node | str, relation: str, end: Node | str, *, near: str = ""
    ) -> None:
        """A link that the file states. A name is looked up in the part `near`, then in this
        source, and then, now or when it arrives, in the project."""
        self._stated.append(_Stated(where, start, relation, end, near))

    def later(self, work: Callable[[], None]) -> None:
        """Run `work` once all items are in."""
        self._later.append(work)

    def named(self, name: str) -> list[Node]:
        """The items so far that are called `KEY`, `PART:KEY`, or `PART:KEY#2` for the second."""
        if found := self._named.get(name.casefold()):
            return found
        part, _, key = name.partition(":")
        if key and (match := re.fullmatch(r"(?s)(.+?)(?:#([1-9]\d{0,8}))?", key)):
            found = [n for n in self._named.get(match[1].casefold(), ()) if n.part == part]
            return found[int(match[2]) - 1 : int(match[2])] if match[2] else found
        return []

    def batch(self) -> Batch:
        batch = self._batch
        batch.read = self.read
        for work in self._later:
            work()
        batch.notes[:0] = [
            f"{first}{f' and {len(more):,} more' * bool(more)}: {text}"
            for text, (first, *more) in self._places.items()
        ]
        meant = cache(self._meant)  # thousands of rows may share a key, and link to it
        batch.mentions = [m for stated in self._stated if (m := self._mention(stated, meant))]
        if self._keyless:
            self.note(f"Items with no key got one made from their text: {self._keyless:,}")
        if repeated := [key for (part, key), uses in self._uses.items() if part and uses > 1]:
            shown = ", ".join(repeated[:10]) + (" and more" if len(repeated) > 10 else "")
            self.note(f"Several items share a key, and all are kept: {shown}")
        return batch

    def _meant(self, name: str, near: str) -> list[Node]:
        found = self.named(name)
        found = [node for node in found if node.part == near] or found
        return [node for node in found if node.id == name] or found

    def _mention(self, stated: _Stated, meant: Callable[[str, str], list[Node]]) -> Mention | None:
        ends: list[Node | str] = []
        for end in (stated.start, stated.end):
            found = meant(end, stated.near) if isinstance(end, str) else [end]
            if len(found) > 1:
                self.skip(
                    stated.where, f"no link is made to {end}: {len(found)} items are called so"
                )
                return None
            ends.append(found[0] if found else end)
        (start, end), relation = ends, stated.relation
        if Node in (type(stated.start), type(stated.end)):  # a link table's is never bent
            start, relation, end = self._fitted(start, relation, end)
        start, end = (node if isinstance(node, str) else node.uri for node in (start, end))
        return Mention(start, relation, end, stated.where)

    def _fitted(
        self, start: Node | str, relation: str, end: Node | str
    ) -> tuple[Node | str, str, Node | str]:
        """Tools let any item link to any other; the ontology has narrower relations."""
        kinds = [node.kind if isinstance(node, Node) else "" for node in (start, end)]
        if kinds[0] == "TestCase" and kinds[1] != "TestCase" and relation == "refines":
            relation = "verifiedBy"
        if relation == "verifiedBy" and (kinds[0] == "TestCase" or kinds == ["", "Requirement"]):
            start, end = end, start
        if isinstance(start, str) or isinstance(end, str) or self._allowed(start, relation, end):
            return start, relation, end
        return start, "relatesTo" if self._allowed(start, "relatesTo", end) else relation, end

    def _allowed(self, start: Node, relation: str, end: Node) -> bool:
        return (start.kind, end.kind) in self.schema.relations[relation].ends


def _typed(values: Mapping[str, str], types: Mapping[str, type], where: str) -> dict[str, Value]:
    typed: dict[str, Value] = {}
    for field, text in values.items():
        kind = types.get(field, str)
        try:
            value = typed[field] = BOOLEANS[text.lower()] if kind is bool else kind(text)
            if kind in (int, float) and not math.fabs(value) < 2**63:
                raise ValueError(text)
        except (KeyError, ValueError, OverflowError) as error:
            wanted = {int: "a whole number", float: "a number such as 1.5", bool: "yes or no"}[kind]
            raise ReqgraphError(f"{where}: {field} must be {wanted}, not {text!r}.") from error
    return typed
