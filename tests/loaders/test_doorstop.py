import json

import pytest

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.doorstop import doorstop_files
from reqgraph.loaders.kinds import load
from reqgraph.ontology.schema import read_schema
from reqgraph.progress import silent


@pytest.fixture
def document(write):
    def document(folder, prefix, files, parent=""):
        write(f"{folder}/.doorstop.yml", f"settings:\n  prefix: {prefix}\n  parent: '{parent}'\n")
        for name, content in files.items():
            write(f"{folder}/{name}", content)

    return document


@pytest.fixture
def read(tmp_path):
    return lambda: load(tmp_path, "doorstop", "reqs", read_schema(), {}, silent)


def test_levels_as_written_give_the_order_and_the_outline(document, read):
    files = {
        "REQ001.yml": "level: 1.10\ntext: Tenth.",
        "REQ002.yml": "level: 1.2\ntext: Second.",
        "more/REQ003.yml": "level: 1.1\ntext: First.",
        "REQ004.yml": "level: 1.0\nnormative: false\ntext: Brakes",
        "REQ005.yml": "level: 1.10.1\ntext: Detail.",
    }
    document("reqs", "REQ", files)
    batch = read()
    keys = {node.uri: node.id for node in batch.nodes}
    assert list(keys.values()) == ["REQ004", "REQ003", "REQ002", "REQ001", "REQ005"]
    assert (batch.nodes[0].kind, batch.nodes[0].text("title")) == ("Section", "Brakes")
    assert [keys[link.target] for link in batch.links] == ["REQ004"] * 3 + ["REQ001"]


def test_every_item_is_read_or_reported(document, read):
    files = {
        "REQ001.yml": "active: false\ntext: Old.",
        "REQ002.yml": "level: 1.1\nnormative: false\ntext: A remark.",
        "REQ003.yml": "level: 1.2\nnormative: false\nheader: Scope\ntext: Cars only.",
        "REQ004.yml": "level: 2\nheader: null\ntext: ''",
        "README.md": "# Our requirements",
        "mkdocs.yml": "site_name: Cars",
    }
    document("reqs", "REQ", files)
    batch = read()
    assert [(n.kind, n.text("title"), n.text("text")) for n in batch.nodes] == [
        ("Section", "Scope", "Cars only."),
        ("Requirement", "", "REQ004"),
    ]
    assert batch.read == 4 and "REQ004 is normative but empty" in batch.notes[0]
    assert batch.problems == [
        ("reqs/REQ001.yml", "REQ001 is not active"),
        ("reqs/REQ002.yml", "REQ002 is neither normative nor a heading"),
    ]


def test_a_markdown_item_keeps_its_header_and_attributes_but_no_names(document, read):
    front = "level: 1\nstatus: agreed\nowner: Ada\nmarkets: &m [EU, US]\nsold: *m\nreviewed: abc"
    document(
        "reqs", "REQ", {"REQ-stop.md": f"---\n{front}\n---\n\n# Stop\n\nIt stops.\n---\nSoon."}
    )
    (node,) = read().nodes
    assert (node.id, node.text("title"), node.text("state")) == ("REQ-stop", "Stop", "agreed")
    assert node.text("text") == "It stops.\n---\nSoon."
    assert json.loads(node.text("columns")) == {"level": "1", "markets": "EU, US", "sold": "EU, US"}


def test_links_refine_and_those_of_test_documents_verify(document, project, write, tmp_path):
    document("tree", "SYS", {"SYS001.yml": "text: Stop."})
    item = "text: Brake.\nlinks:\n- sys-1: abc\n- SYS009\nreferences:\n- path: src/brake.py"
    document("tree/sw", "SW", {"SW001.yml": item}, "SYS")
    document("tree/a", "TST", {"TST001.yml": "text: Drive.\nlinks: [SYS001]"}, "SYS")
    document("tree/tests/unit", "U", {"U001.yml": "text: Press.\nlinks: [SW001]"}, "SW")
    project.import_(write("src/brake.py", "def brake(): ...").parent)
    report = project.import_(tmp_path / "tree", kind="doorstop")
    assert {(link.source, link.relation, link.target) for link in project.links()} == {
        ("SW001", "refines", "SYS001"),
        ("SW001", "implementedBy", "brake.py"),
        ("SYS001", "verifiedBy", "TST001"),
        ("SW001", "verifiedBy", "U001"),
    }
    assert report.skipped == [("sw/SW001.yml", "nothing is called SYS009")]
    assert report.notes == [
        "TST: its items are test cases, because its prefix is one for tests",
        "U: its items are test cases, because it has a parent and lies in the folder tests",
    ]


def test_skipped_and_installed_documents_are_not_listed(document, write, tmp_path):
    for folder in ("reqs", "fixtures", ".venv/doorstop", "env/lib"):
        document(folder, "REQ", {})
    write("fixtures/.doorstop.skip", "")
    write("env/pyvenv.cfg", "")
    assert doorstop_files(tmp_path) == [tmp_path / "reqs/.doorstop.yml"]


FAULTS = {
    "aliases repeat over": "a0: &a0 [ha]\n"
    + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20)),
    "values nest deeper": "text: " + "[" * 150 + "]" * 150,
    "nest": "text: " + "[" * 100_000,
    "nest deeper than the limit": "a0: &a0 [ha]\n"
    + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(500)),
    "line 2: the YAML is damaged": "level: 1\ntext: It says: stop",
    "the YAML is damaged: found unconstructable": "text: Stop.\nloop: &a [*a]",
    "level must be numbers": "level: first\ntext: Stop.",
    "it must hold": "",
    "must hold `name: value` lines": "- Stop.",
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_item_is_refused_with_its_file_and_the_cause(document, read, cause):
    document("reqs", "REQ", {"REQ001.yml": FAULTS[cause]})
    with pytest.raises(ReqgraphError, match=f"reqs/REQ001.yml.*{cause}"):
        read()
