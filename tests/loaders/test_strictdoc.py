import json

import pytest

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.kinds import load
from reqgraph.loaders.strictdoc import strictdoc_files
from reqgraph.ontology.schema import read_schema
from reqgraph.progress import silent

SYSTEM = """[DOCUMENT]
TITLE: System
OPTIONS:
  MARKUP: Text

[GRAMMAR]
ELEMENTS:
- TAG: HAZARD
  FIELDS:
  - TITLE: UID
    TYPE: String

[FREETEXT]
Read this first.
[REQUIREMENT]
[/FREETEXT]

[SECTION]
TITLE: Brakes

[[REQUIREMENT]]
UID: SYS-1
STATUS: Draft
AUTHOR: Ada Byron
TITLE: Stop
STATEMENT: >>>
The car shall stop:

[TEXT]
  UID: not a field
<<<
COMMENT: One.
COMMENT: Two.

[HAZARD]
MID: 9f3a
DESCRIPTION: The road is wet.

[[/REQUIREMENT]]

[/SECTION]

[TEXT]
STATEMENT: The end.
"""


def document(title, *elements):
    return "\n\n".join([f"[DOCUMENT]\nTITLE: {title}", *elements]) + "\n"


def requirement(uid, relations="", tag="REQUIREMENT"):
    return f"[{tag}]\nUID: {uid}\nSTATEMENT: About {uid}.\n{relations}"


def include(name):
    return f"[DOCUMENT_FROM_FILE]\nFILE: {name}"


def read(path):
    return load(path, "strictdoc", "spec", read_schema(), {}, silent)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_document_gives_sections_requirements_and_its_own_elements(write, line_end):
    batch = read(write("system.sdoc", "\ufeff" + SYSTEM.replace("\n", line_end)))
    brakes, stop, hazard = batch.nodes
    assert (brakes.kind, brakes.text("title"), brakes.part) == ("Section", "Brakes", "System")
    assert (stop.id, stop.text("title"), stop.text("state")) == ("SYS-1", "Stop", "Draft")
    assert stop.text("text") == "The car shall stop:\n\n[TEXT]\n  UID: not a field"
    assert json.loads(stop.text("columns")) == {"COMMENT": "One.\n\nTwo."}
    assert (hazard.id, hazard.text("text")) == ("9f3a", "The road is wet.")
    assert [(c.source, c.target) for c in batch.links] == [
        (stop.uri, brakes.uri),
        (hazard.uri, stop.uri),
    ]
    assert batch.read == 5
    assert [where for where, _ in batch.problems] == [
        "system.sdoc, line 13",
        "system.sdoc, line 43",
    ]


def test_relations_lead_to_parents_children_tests_and_files(project, write, tmp_path):
    software = document(
        "Software",
        requirement("SW-1", "RELATIONS:\n- TYPE: Parent\n  VALUE: SYS-1\n  ROLE: Implements"),
        requirement("SW-2", "REFS:\n- TYPE: File\n  VALUE: src/brake.py"),
        requirement("SW-3", "RELATIONS:\n- TYPE: Parent\n  VALUE: SW-1\n  ROLE: Depends on"),
        requirement("T-1", "RELATIONS:\n- TYPE: Parent\n  VALUE: SW-1", "TEST_CASE"),
    )
    write("docs/software.sdoc", software)
    child = "RELATIONS:\n- TYPE: Child\n  VALUE: SW-2\n- TYPE: Parent\n  VALUE: LAW-1"
    write("docs/system.sdoc", document("System", requirement("SYS-1", child)))
    project.import_(write("src/brake.py", "def brake(): ...").parent)
    report = project.import_(tmp_path / "docs", kind="strictdoc")
    assert {(link.source, link.relation, link.target) for link in project.links()} == {
        ("SW-1", "refines", "SYS-1"),
        ("SW-2", "refines", "SYS-1"),
        ("SW-2", "implementedBy", "brake.py"),
        ("SW-3", "dependsOn", "SW-1"),
        ("SW-1", "verifiedBy", "T-1"),
    }
    assert report.skipped == [("system.sdoc, line 4", "nothing is called LAW-1")]


def test_an_included_file_is_a_section_read_once_and_never_from_outside(write, tmp_path):
    write("private.sdoc", document("Private", requirement("P-1")))
    write("docs/a/part.sdoc", document("Part", requirement("R-1"), include("part.sdoc")))
    main = write(
        "docs/main.sdoc", document("Main", include("a/part.sdoc"), include("../private.sdoc"))
    )
    for path in (main, main.parent):
        batch = read(path)
        assert [(n.kind, n.part) for n in batch.nodes] == [
            ("Section", "Main"),
            ("Requirement", "Main"),
        ]
        assert [why for _, why in batch.problems] == [
            "part.sdoc is read elsewhere",
            "../private.sdoc is no file inside the imported folder",
        ]


def test_copies_that_tools_made_are_not_listed(write, tmp_path):
    write("env/pyvenv.cfg", "")
    for folder in (".git", "env/lib", "output/sdoc", "node_modules/x", "docs/output"):
        write(f"{folder}/a.sdoc", "")
    assert strictdoc_files(tmp_path) == [tmp_path / "docs/output/a.sdoc"]


FAULTS = {
    "line 1: a StrictDoc file starts with": "id,text\n",
    "line 4: this SECTION is never closed": document("D", "[[SECTION]]\nTITLE: A"),
    "line 4: .* closes no open SECTION": document("D", "[/SECTION]"),
    "line 5: .* has no <<<": document("D", "[REQUIREMENT]\nSTATEMENT: >>>\nThe car"),
    "line 6: 'shall stop.' is neither": document("D", "[REQUIREMENT]\nTITLE: It\nshall stop."),
    "line 204: items nest deeper": document("D", *["[[SECTION]]"] * 5000),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_damaged_file_is_refused_with_the_line(write, cause):
    with pytest.raises(ReqgraphError, match=f"bad.sdoc, {cause}"):
        read(write("bad.sdoc", FAULTS[cause]))
