"""ReqIF objects as items, in the order and outline of their specifications."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from reqgraph.loaders.fields import class_named, fold, item_classes, relation_named
from reqgraph.loaders.items import Items
from reqgraph.loaders.reqif.attributes import Reading, readings
from reqgraph.loaders.reqif.content import Content, Definition, Entry, ReqifFile, SpecObject
from reqgraph.loaders.reqif.parsing import trees
from reqgraph.ontology.batch import Node


def read_reqif(path: Path, items: Items) -> None:
    content = Content()
    for name, root in trees(path):
        ReqifFile(name, root, content, items).read()
    how = readings(path.name, content, items)
    if people := sorted({a.name for reading in how.values() for a in reading.people}):
        items.note(f"{path.name}: these name people and are not stored: {', '.join(people)}")
    kinds = _classes(path.name, content, how, items)
    ends: dict[str, Node | str] = {}
    unlisted = [Entry("", identifier) for identifier in content.objects]
    for entry in content.outline + unlisted:
        if (found := content.objects.get(entry.identifier)) is None:
            missing = entry.identifier or "nothing"
            items.skip(entry.where, f"the outline points at {missing}, which is no object here")
        elif entry.identifier not in ends:
            kind, under = kinds[entry.identifier], _nearest(entry.parent, ends)
            ends[entry.identifier] = _add(items, entry, found, how[found.type], kind, under)
    listed = Counter(entry.identifier for entry in content.outline if entry.identifier in ends)
    if again := sum(uses > 1 for uses in listed.values()):
        items.note(f"{path.name}: objects in several places, each read at its first: {again:,}")
    types = dict.fromkeys(relation.type for relation in content.relations)
    meanings = {type_: _relation(path.name, type_, items) for type_ in types}
    for where, source, type_, target in content.relations:
        relation, inverse = meanings[type_]
        start, end = (target, source) if inverse else (source, target)
        items.link(where, ends.get(start, start), relation, ends.get(end, end))


def _nearest(entry: Entry | None, ends: Mapping[str, Node | str]) -> Node | None:
    """What stands under an entry that made no item moves up."""
    while entry:
        if isinstance(node := ends.get(entry.identifier), Node):
            return node
        entry = entry.parent
    return None


def _classes(
    place: str, content: Content, how: Mapping[Definition, Reading], items: Items
) -> dict[str, str]:
    classes, kinds, untold = item_classes(items.schema), {}, []
    for identifier, (_, type_, values) in content.objects.items():
        reading = how[type_]
        told = [class_named(values[a]) for a in reading.typing if a in values]
        kind = next((kind for kind in told if kind != "Requirement"), reading.kind)
        if (mapped := reading.fields.get("class")) in values:
            kind = classes.get(fold(values[mapped])) or class_named(values[mapped])
        kinds[identifier] = kind
        if kind == "Requirement" and reading.fields.get("text") not in values:
            untold.append(identifier)
    if untold and not any("text" in reading.fields for reading in how.values()):
        items.note(f"{place}: no object has a text, so those with none under them are requirements")
        parents = {entry.parent.identifier for entry in content.outline if entry.parent}
        kinds |= dict.fromkeys(parents.intersection(untold), "Section")
    # Polarion has a type for headings, and gives every work item's title as its ChapterName.
    elif not any(reading.kind == "Section" for reading in how.values()):
        for identifier in untold:
            _, type_, values = content.objects[identifier]
            if how[type_].chapter in values:
                kinds[identifier] = "Section"
    return kinds


def _add(
    items: Items, entry: Entry, found: SpecObject, reading: Reading, kind: str, under: Node | None
) -> Node | str:
    """The item, or its key if it has no words."""
    values, properties = found.values, items.schema.classes[kind].properties
    sources = {f: a for f, a in reading.fields.items() if a in values and f in properties}
    if reading.chapter in values and (kind == "Section" or "title" not in sources):
        sources["title"] = reading.chapter
    fields = {field: values[attribute] for field, attribute in sources.items()}
    if "id" not in sources:
        fields["id"] = entry.identifier
    elif sources["id"].name == "ReqIF.ForeignID" and not sources["id"].role:
        prefix = (reading.prefix and values.get(reading.prefix)) or entry.prefix
        fields["id"] = prefix + fields["id"].removeprefix(prefix)
    unkept = reading.people.union(sources.values())
    columns = {
        attribute.meaning or attribute.name: text
        for attribute, text in values.items()
        if attribute not in unkept and attribute.role != "link"
    }
    if reading.label:
        columns.setdefault("Object type", reading.label)
    node = None
    if columns.get("ReqIF.ForeignDeleted") in ("true", "1") and not found.type.role:
        items.skip(found.where, f"{fields['id']} is marked as deleted")
    elif kind != "Section" or fields.keys() - {"id"} or found.type.role:
        node = items.add(found.where, kind, fields, columns, part=entry.part, under=under)
    else:
        items.skip(found.where, f"the heading {fields['id']} is empty")
    for attribute, text in values.items():
        if node and attribute.role == "link":
            relation = attribute.meaning.removeprefix("^")
            relation = relation if relation in items.schema.relations else "relatesTo"
            for name in filter(None, map(str.strip, text.split("\n"))):
                start, end = (name, node) if attribute.meaning.startswith("^") else (node, name)
                items.link(found.where, start, relation, end)
    return node or fields["id"]


def _relation(place: str, type_: Definition, items: Items) -> tuple[str, bool]:
    if type_.meaning in items.schema.relations:
        return type_.meaning, False
    relation, inverse = relation_named(items.schema, type_.name) or ("relatesTo", False)
    if relation == "implementedBy":  # no object is code, so one implements another by refining it
        relation, inverse = "refines", not inverse
    items.note(f"{place}: links of type {type_.name!r} are {relation}{', reversed' * inverse}")
    return relation, inverse
