"""A style sheet and the saved questions, in the forms that Neo4j Browser imports."""

import io
import zipfile
from pathlib import Path

from reqgraph.kg.query.questions import saved_questions

STYLE = Path(__file__).with_name("reqgraph.grass")
PICTURES = {
    "Requirements with their code, tests and proposals": (
        "MATCH (r:Requirement)-[l]->(n) RETURN r, l, n LIMIT 100"
    ),
    "The classes and relations of the ontology": (
        "MATCH (a:OntologyTerm)-[l:SUB_CLASS_OF|DOMAIN|RANGE]->(b)\n"
        "WHERE NOT a:OntologyProperty RETURN a, l, b"
    ),
}


def browser_files() -> dict[str, bytes]:
    """Browser names a favourite after its first comment, and a folder after the archive's."""
    scripts = dict(PICTURES)
    for question in saved_questions():
        hints = "".join(f"// First run  :param {name} => '...'\n" for name in question.parameters)
        scripts[question.title] = hints + question.cypher
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number, (title, script) in enumerate(scripts.items(), 1):
            archive.writestr(f"reqgraph/{number:02}.cypher", f"// {title}\n{script}\n")
    return {STYLE.name: STYLE.read_bytes(), "reqgraph-questions.zip": packed.getvalue()}
