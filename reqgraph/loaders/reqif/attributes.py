"""Which attribute of a type of object is read as which field."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.fields import (
    PEOPLE,
    assign,
    check_fields,
    class_named,
    fold,
    is_type_column,
    item_classes,
    item_fields,
)
from reqgraph.loaders.items import Items
from reqgraph.loaders.reqif.content import LONG_NAME, Content, Definition, SpecObject

# Beside a title, shorter values than this are taken for labels, such as a component or a release.
SENTENCE_WORDS = 4


class Reading(NamedTuple):
    """How the objects of one type are read. Any of `typing` may name another class than `kind`."""

    kind: str
    fields: Mapping[str, Definition]
    typing: list[Definition]
    chapter: Definition | None
    prefix: Definition | None
    people: set[Definition]
    label: str = ""


def readings(place: str, content: Content, items: Items) -> dict[Definition, Reading]:
    by_type = defaultdict(list)
    for found in content.objects.values():
        by_type[found.type].append(found)
    _check_mapping(place, content, items)
    how = {
        type_: _reading(place, objects, content.declared.get(type_, []), items)
        for type_, objects in by_type.items()
    }
    # A type's name is worth keeping where it tells one sort of requirement from another.
    sorts = [t for t in how if how[t].kind == "Requirement" and t.named and not t.role]
    if len({type_.name for type_ in sorts}) > 1:
        how |= {type_: how[type_]._replace(label=type_.name) for type_ in sorts}
    return how


def _check_mapping(place: str, content: Content, items: Items) -> None:
    if not items.mapping:
        return
    check_fields(items.mapping, item_fields(items.schema))
    names = {attribute.name for found in content.objects.values() for attribute in found.values}
    names.update(*content.declared.values())
    for field, name in items.mapping.items():
        if name and fold(name) not in map(fold, names):
            raise ReqgraphError(
                f"{place}: no attribute {name!r} can be read as {field}. "
                f"The attributes are {', '.join(map(repr, sorted(names)))}."
            )


def _reading(
    place: str, objects: Sequence[SpecObject], declared: list[str], items: Items
) -> Reading:
    type_ = objects[0].type
    filled = list({attribute: None for found in objects for attribute in found.values})
    named = {fold(attribute.name): attribute for attribute in filled}
    mapping = {f: name for f, name in items.mapping.items() if not name or fold(name) in named}
    fields = {a.meaning: a for a in filled if a.role == "field" and a.meaning not in mapping}
    for field, at in assign([attribute.name for attribute in filled], mapping).items():
        if field in mapping or not filled[at].role:
            fields.setdefault(field, filled[at])
    spare = [a for a in filled if not a.role and a not in fields.values()]
    people = {attribute for attribute in spare if PEOPLE.search(attribute.name)}
    if LONG_NAME in spare and "title" not in mapping:
        fields.setdefault("title", LONG_NAME)
    kind, advice = _class_of(type_, items), ""
    if kind != "Section" and "text" not in {*fields, *mapping, *assign(declared, {})}:
        prose = [attribute for attribute in spare if attribute.prose and attribute not in people]
        if text := _wordiest(objects, prose, SENTENCE_WORDS if "title" in fields else 1):
            fields["text"], advice = text, ". The text is a guess; name another with --map text="
    used = ", ".join(f"{field} = {attribute.name!r}" for field, attribute in fields.items())
    used += "" if "id" in fields else ", id = IDENTIFIER"
    items.note(f"{place}: type {type_.name!r} with {used.removeprefix(', ')}{advice}")
    typing = [attribute for attribute in spare if is_type_column(attribute.name)]
    chapter = None if type_.role else named.get("reqifchaptername")
    return Reading(kind, fields, typing, chapter, named.get("reqifprefix"), people)


def _class_of(type_: Definition, items: Items) -> str:
    """reqgraph's export lists a class and those above it, for a project that lacks the first."""
    classes = item_classes(items.schema)
    names = type_.meaning.split() or [type_.name]
    known = next((classes[fold(name)] for name in names if fold(name) in classes), None)
    if type_.role and known != names[0]:
        items.note(f"{names[0]} is no class here. To keep it, import its extension first")
    return known or class_named(fold(type_.name).removesuffix("type"))


def _wordiest(
    objects: Sequence[SpecObject], attributes: list[Definition], least: int
) -> Definition | None:
    words = defaultdict(list)
    for found in objects:
        for attribute, text in found.values.items():
            words[attribute].append(len(text.split()))
    fitting = [attribute for attribute in attributes if fmean(words[attribute]) >= least]
    return max(fitting, key=lambda attribute: sum(words[attribute]), default=None)
