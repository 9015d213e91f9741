"""A ReqIF file's objects, outlines and relations, with names in place of references."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml.etree import _Element as Element
from reqif.models.error_handling import ReqIFMissingTagException
from reqif.parsers.attribute_value_parser import AttributeValueParser
from reqif.parsers.spec_object_parser import SpecObjectParser
from reqif.parsers.spec_relation_parser import SpecRelationParser

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import NESTING
from reqgraph.loaders.items import Items

# reqgraph's export says in an IDENTIFIER what a definition is for, and in DESC its exact name.
OWN = re.compile(r"reqgraph-(field|column|link|class|relation)-")
# DOORS and Enterprise Architect may give no name, but end the IDENTIFIER with one.
NAME_AT_END = re.compile(r"[_-](?![A-Fa-f]+$)([A-Za-z]{3,})$")
# What the library raises for an element that lacks a part.
INCOMPLETE = (AssertionError, AttributeError, LookupError, NotImplementedError)


class Definition(NamedTuple):
    """`role` and `meaning` are filled only for what reqgraph wrote."""

    name: str
    role: str = ""
    meaning: str = ""
    prose: bool = False
    named: bool = False


class SpecObject(NamedTuple):
    where: str
    type: Definition
    values: dict[Definition, str]


class Entry(NamedTuple):
    """An object's place in an outline. `prefix` is what DOORS puts before its number."""

    where: str
    identifier: str
    part: str = ""
    prefix: str = ""
    parent: "Entry | None" = None


class Relation(NamedTuple):
    where: str
    source: str
    type: Definition
    target: str


@dataclass
class Content:
    """`declared` has the names of each type's attributes, whether or not any object fills them."""

    objects: dict[str, SpecObject] = field(default_factory=dict)
    outline: list[Entry] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    declared: dict[Definition, list[str]] = field(default_factory=dict)
    parts: dict[str, str] = field(default_factory=dict)


LONG_NAME, DESC = Definition("LONG-NAME"), Definition("DESC", prose=True)


class ReqifFile:
    """Adds one file to `content`, which the files of an archive share."""

    def __init__(self, name: str, root: Element, content: Content, items: Items) -> None:
        self._name, self._content, self._items = name, content, items
        self._top = root.findall("CORE-CONTENT/REQ-IF-CONTENT")
        self._labels = {
            value.get("IDENTIFIER", ""): _label(value)
            for value in self._all("DATATYPES/*/SPECIFIED-VALUES/ENUM-VALUE")
        }
        self._definitions: dict[str, Definition] = {}
        self._defaults: dict[str, dict[Definition, str]] = {}

    def read(self) -> None:
        for element in self._all("SPEC-TYPES/*"):
            self._define(element)
        for element in self._all("SPEC-OBJECTS/SPEC-OBJECT"):
            self._items.read += 1
            if parsed := self._parsed(SpecObjectParser.parse, element):
                self._add_object(self._where(element), parsed)
        for element in self._all("SPECIFICATIONS/SPECIFICATION"):
            self._add_specification(element)
        for element in self._all("SPEC-RELATIONS/SPEC-RELATION"):
            if parsed := self._parsed(SpecRelationParser.parse, element):
                kind = self._type(parsed.relation_type_ref)
                relation = Relation(self._where(element), parsed.source, kind, parsed.target)
                self._content.relations.append(relation)

    def _all(self, path: str) -> Iterator[Element]:
        return (element for top in self._top for element in top.iterfind(path))

    def _where(self, element: Element) -> str:
        return f"{self._name}, line {element.sourceline}"

    def _parsed(self, parse: Callable[[Element], Any], element: Element) -> Any:
        try:
            return parse(element)
        except (*INCOMPLETE, ReqIFMissingTagException):
            self._items.skip(self._where(element), f"the {element.tag} lacks a part that it needs")
            return None

    def _type(self, identifier: str) -> Definition:
        return self._definitions.get(identifier) or Definition(identifier)

    def _define(self, element: Element) -> None:
        identifier = element.get("IDENTIFIER", "")
        kind = self._definitions[identifier] = _definition(element, _label(element))
        names = self._content.declared.setdefault(kind, [])
        defaults = self._defaults[identifier] = {}
        for attribute in element.iterfind("SPEC-ATTRIBUTES/*"):
            reference = attribute.get("IDENTIFIER", "")
            names.append(attribute.get("LONG-NAME") or _name_in(reference))
            definition = self._definitions[reference] = _definition(attribute, names[-1])
            for default in attribute.iterfind("DEFAULT-VALUE/*"):
                chosen = [choice.text or "" for choice in default.iter("ENUM-VALUE-REF")]
                defaults[definition] = self._shown(chosen or default.get("THE-VALUE", ""))

    def _shown(self, value: str | list[str]) -> str:
        if isinstance(value, str):
            return value
        return ", ".join(self._labels.get(choice, choice) for choice in value)

    def _values(self, attributes: Sequence[Any]) -> dict[Definition, str]:
        values: dict[Definition, list[str]] = {}
        for attribute in attributes:
            reference = attribute.definition_ref or ""
            definition = self._definitions.get(reference) or Definition(
                _name_in(reference), prose=attribute.attribute_type.name == "STRING"
            )
            text = self._shown(attribute.value)
            text = text if definition.role else text.strip()
            if (earlier := values.setdefault(definition, [])) != [text] and text:
                earlier.append(text)
        return {definition: "\n".join(texts) for definition, texts in values.items()}

    def _add_object(self, where: str, parsed: Any) -> None:
        kind = self._type(parsed.spec_object_type)
        values = self._defaults.get(parsed.spec_object_type, {}) | self._values(parsed.attributes)
        if not kind.role:
            values[LONG_NAME] = (parsed.long_name or "").strip()
            values[DESC] = (parsed.description or "").strip()
        found = SpecObject(where, kind, {name: text for name, text in values.items() if text})
        if (first := self._content.objects.setdefault(parsed.identifier, found)) is not found:
            self._items.skip(where, f"{parsed.identifier} was already read at {first.where}")

    def _add_specification(self, element: Element) -> None:
        listed = element.find("VALUES")
        attributes = listed is not None and self._parsed(
            AttributeValueParser.parse_attribute_values, listed
        )
        values = {key.name: text for key, text in self._values(attributes or []).items()}
        identifier, parts = element.get("IDENTIFIER", ""), self._content.parts
        part = element.get("LONG-NAME") or values.get("ReqIF.Name") or identifier
        if parts.setdefault(part, identifier) != identifier:
            part = f"{part} ({identifier})"
        self._add_entries(element, Entry("", "", part, values.get("ReqIF.Prefix", "")), 0)

    def _add_entries(self, element: Element, parent: Entry, depth: int) -> None:
        """The library refuses a whole specification for one entry that has no object."""
        for child in element.iterfind("CHILDREN/SPEC-HIERARCHY"):
            where = self._where(child)
            if depth > NESTING:
                raise ReqgraphError(f"{where}: items nest deeper than the limit of {NESTING}.")
            identifier = child.findtext("OBJECT/SPEC-OBJECT-REF") or ""
            entry = Entry(where, identifier, parent.part, parent.prefix, parent)
            self._content.outline.append(entry)
            self._add_entries(child, entry, depth + 1)


def _label(element: Element) -> str:
    return element.get("LONG-NAME") or element.get("IDENTIFIER", "")


def _name_in(identifier: str) -> str:
    return found[1] if (found := NAME_AT_END.search(identifier)) else identifier


def _definition(element: Element, name: str) -> Definition:
    if own := OWN.match(element.get("IDENTIFIER", "")):
        return Definition(name, own[1], element.get("DESC", name), named=True)
    prose = element.tag.endswith(("-STRING", "-XHTML"))
    return Definition(name, prose=prose, named=bool(element.get("LONG-NAME")))
