"""Each limit of docs/faults.md that is about input: just past it, and a hard case within it, under
caps on CPU time and memory. Those of the server and of answers are tested with their code."""

import json
import os
import re
import zipfile

import pytest
from faults.children import in_child
from faults.parsers import PARSERS, docx
from openpyxl import Workbook

from reqgraph import Project, ReqgraphError
from reqgraph.kg.neo4j.cypher import run_cypher
from reqgraph.kg.query import Request

TURTLE = "@prefix : <urn:a#> . @prefix s: <http://www.w3.org/2004/02/skos/core#> . :a a s:Concept"
EXTENSION = """@prefix : <urn:a#> . @prefix r: <http://www.w3.org/2000/01/rdf-schema#> .
:Goal a <http://www.w3.org/2002/07/owl#Class> ; r:subClassOf <urn:reqgraph:core#Requirement> .
"""


def sparse(start):
    def make(path, size):
        path.write_text(start)
        os.truncate(path, size)

    return make


def text(form):
    return lambda path, size: path.write_text(form(size))


def word(form):
    return lambda path, size: path.write_bytes(docx(form(size)))


def bomb(path, size):
    """Only the directory of the archive says how large it is."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.reqif", PARSERS["reqif"].filled(0, ""))
        archive.writestr("picture.png", "")
        archive.filelist[1].file_size = size - archive.filelist[0].file_size


def far_cell(path, size):
    book = Workbook()
    book.active.append(["ID", "Text"])
    book.active.append(["R-1", "The app shall start."])
    book.active.cell(size // 10_000, 10_000, "stray")
    book.save(path)


def outline(depth):
    entry = "<CHILDREN><SPEC-HIERARCHY><OBJECT><SPEC-OBJECT-REF>a</SPEC-OBJECT-REF></OBJECT>"
    nested = entry * depth + "</SPEC-HIERARCHY></CHILDREN>" * depth
    listed = f"</SPEC-OBJECTS><SPECIFICATIONS><SPECIFICATION>{nested}</SPECIFICATION>"
    return PARSERS["reqif"].filled(8, f"{listed}</SPECIFICATIONS><SPEC-OBJECTS>")


def doorstop(path, depth):
    path.mkdir()
    (path / ".doorstop.yml").write_text("settings: {prefix: R}")
    (path / "R001.yml").write_text(f"text: It shall go.\nmore: {'[' * depth}{']' * depth}")


def words(size):
    return "It shall " + "go (and " * (size // 8 - 2) + "x" * (size % 8 + 7)


M, CELL = 1_000_000, "<w:tbl><w:tr><w:tc>"
PARAGRAPH = "<w:p><w:r><w:t>The app shall start.</w:t></w:r></w:p>"
# By file: what makes it, a size within the limit, one past it, and the words of the refusal.
LIMITS = {
    "large.csv": (sparse("id,text\n"), None, 100 * M + 1, "100 MB"),
    "large.md": (sparse("# A\n"), None, 100 * M + 1, "100 MB"),
    "large.pdf": (sparse("%PDF-1.4\n"), None, 100 * M + 1, "100 MB"),
    "large.ttl": (sparse(TURTLE), None, 100 * M + 1, "100 MB"),
    "backup.ttl": (sparse("<urn:reqgraph:backup> a"), None, 1_000 * M + 1, "1,?000 MB"),
    "unpacked.reqifz": (bomb, 1_000 * M, 1_000 * M + 1, "1,000 MB"),
    "extension.ttl": (text(lambda n: EXTENSION.ljust(n, "#")), M, M + 1, "1 MB"),
    "literal.ttl": (text(lambda n: f'{TURTLE} ; :b "{"a" * n}" .'), M, 17 * M, "16 MB"),
    "field.csv": (text(lambda n: f"id,text\nR-1,{words(n)}"), M, M + 1, "1,000,000"),
    "field.json": (text(lambda n: json.dumps([{"text": words(n)}])), M, M + 1, "1,000,000"),
    "field.txt": (text(words), M, M + 1, "1,000,000"),
    "field.md": (text(words), M, M + 1, "1,000,000"),
    "cells.xlsx": (far_cell, 5 * M, 100 * M + 10_000, "100,000,000"),
    "sparse.csv": (
        text(lambda n: "id,text" + ",c" * n + "\nR,It shall go." * n),
        990,
        1_000,
        "1 in 100",
    ),
    "fields.json": (
        text(lambda n: json.dumps([{"text": "a", f"f{k}": 1} for k in range(n - 1)])),
        1_000,
        1_001,
        "1,000 different",
    ),
    "deep.json": (
        text(lambda n: '[{"text": "a", "b": ' + "[" * n + "]" * n + "}]"),
        98,
        102,
        "limit of 100",
    ),
    "deep.md": (
        text(lambda n: "".join(f"{'  ' * k}- It shall go {k}\n" for k in range(n))),
        100,
        101,
        "limit of 100",
    ),
    "deep.sdoc": (
        text(
            lambda n: (
                "[DOCUMENT]\n"
                + "[SECTION]\nTITLE: a\n" * n
                + "[REQUIREMENT]\nSTATEMENT: b\n"
                + "[/SECTION]\n" * n
            )
        ),
        100,
        101,
        "limit of 100",
    ),
    "deep.reqif": (text(outline), 100, 102, "limit of 100"),
    "deep.ttl": (
        text(lambda n: TURTLE + " ; :b [ :b 1" * n + " ]" * n + " ."),
        100,
        101,
        "limit of 100",
    ),
    "deep.docx": (
        word(lambda n: CELL * n + PARAGRAPH + "</w:tc></w:tr></w:tbl>" * n),
        33,
        101,
        "limit of 100",
    ),
    "deep YAML": (doorstop, 98, 101, "limit of 100"),
}


def try_import(path, folder):
    project = Project(folder)
    try:
        return project.import_(path).added > 0 or project.exists()
    except ReqgraphError as error:
        assert not project.exists(), error
        return str(error)


@pytest.mark.parametrize("name", LIMITS)
def test_past_a_limit_a_file_is_refused_at_once_and_within_it_imported(name, tmp_path):
    make, within, past, said = LIMITS[name]
    for side in ("past", "within"):
        (tmp_path / side).mkdir()
    make(path := tmp_path / "past" / name, past)
    refusal = in_child(try_import, path, tmp_path / "p", seconds=5, megabytes=300)
    assert re.search(said, str(refusal)) and path.name in refusal.replace("R001.yml", name)
    if within:
        make(path := tmp_path / "within" / name, within)
        assert in_child(try_import, path, tmp_path / "p", seconds=20, megabytes=1_000) is True


def test_code_over_two_megabytes_is_reported_and_the_rest_read(project, write, tmp_path):
    write("src/a.py", "def pay(): pass\n".ljust(2 * M, "\n"))
    write("src/b.py", "def owe(): pass\n".ljust(2 * M + 1, "\n"))
    report = project.import_(tmp_path / "src")
    assert report.nodes == {"CodeFile": 1}
    assert [("b.py" in where, "2 MB" in why) for where, why in report.skipped] == [(True, True)]


def test_the_longest_query_is_answered_and_a_longer_one_refused(bank):
    query = "SELECT ?r { ?r a rg:Requirement VALUES ?r2 { " + "1 " * 49_000 + "} } LIMIT 2"
    assert len(bank.sparql(query.ljust(100_000)).rows) == 2
    with pytest.raises(ReqgraphError, match="100,000 characters"):
        bank.sparql(query.ljust(100_001))
    with pytest.raises(ReqgraphError, match="nest too deeply"):
        bank.sparql("ASK { FILTER " + "(" * 49_000 + "1" + ")" * 49_000 + " }")


def test_cypher_for_neo4j_is_refused_past_100_brackets_before_it_is_sent():
    with pytest.raises(ReqgraphError, match="100 brackets"):
        run_cypher(None, Request("cypher", "RETURN " + "[" * 101 + "]" * 101, {}, 1, 1))
