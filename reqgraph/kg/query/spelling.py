"""Names in a query that the ontology lacks. Engines match nothing for them, and do not say so."""

import re

from reqgraph.errors import suggest
from reqgraph.kg.property_graph import OTHER_NAMES, relationship_type
from reqgraph.kg.query import Language
from reqgraph.ontology.schema import Schema

MOST_NOTES = 10


def unknown_names(schema: Schema, language: Language, text: str) -> tuple[str, ...]:
    if language == "sparql":
        known = {*schema.classes, *schema.relations, *schema.property_iris}
        known |= {"Link", "linkSource", "linkTarget", "twinOf", "abstract"}
        used = re.findall(r"\brg:(\w+)", text)
    else:
        known = {*schema.classes, *map(relationship_type, schema.relations), *OTHER_NAMES}
        patterns = re.findall(r"[(\[]\s*+\w*+\s*+:([\w:|&]+)", text)
        used = re.findall(r"\w+", " ".join(patterns))
    unknown = [name for name in dict.fromkeys(used) if name not in known]
    return tuple(
        f"{name} is not stored under that name. {suggest(name, known, listing=False)}".strip()
        for name in unknown[:MOST_NOTES]
    )
