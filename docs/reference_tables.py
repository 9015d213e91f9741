"""Write the tables of ontology.md from core.ttl: python docs/reference_tables.py"""

import re
from pathlib import Path

from reqgraph.ontology.schema import SKOS, read_schema

PAGE = Path(__file__).with_name("ontology.md")


def generated(page):
    schema = read_schema()
    meanings = {
        quad.subject.value: quad.object.value
        for quad in schema.axioms
        if quad.predicate.value == SKOS + "definition"
    }

    def names(found):
        return ", ".join(f"`{name}`" for name in found)

    def own(kind):
        above = {p for label in kind.labels[1:] for p in schema.classes[label].properties}
        return [name for name in kind.properties if name not in above]

    def widest(kinds):
        return [n for n, c in schema.classes.items() if n in kinds and not kinds & {*c.labels[1:]}]

    classes = [("Class", "A kind of", "Meaning", "Properties")] + [
        (f"`{name}`", names(kind.labels[1:-1]), meanings[kind.iri], names(own(kind)))
        for name, kind in schema.classes.items()
    ]
    relations = [("Relation", "Inverse", "From", "To", "Meaning")]
    for name in schema.below("relation"):
        rule = schema.relations[name]
        wider = [above for above in rule.above[1:] if schema.relations[above].storable]
        meaning = meanings[rule.iri] + f" A kind of {names(wider)}." * bool(wider)
        inverse = "symmetric" if rule.symmetric else f"`{rule.inverse}`"
        relations.append((f"`{name}`", inverse, *(names(widest(k)) for k in rule.kinds), meaning))
    for head, *rows in (classes, relations):
        table = "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))
        page = re.sub(rf"(?m)^\| {head[0]} \|.*\n(\|.*\n)*", lambda _, table=table: table, page)
    return page


if __name__ == "__main__":
    PAGE.write_text(generated(PAGE.read_text("utf-8")), "utf-8")
