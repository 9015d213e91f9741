"""The manual's examples, run on the demo."""

import re
import shlex
import sys
import types
from pathlib import Path
from runpy import run_path

import pytest
import typer

from reqgraph.cli import app
from reqgraph.loaders.kinds import READERS
from reqgraph.services.service import SERVICES, Service

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


@pytest.mark.parametrize(
    "page", [p for p, text in PAGES.items() if blocks(text, "console")], ids=lambda p: p.name
)
def test_the_commands_run_and_write_only_the_files_that_they_name(page, demo, run, write, tmp_path):
    for turtle in blocks(PAGES[page], "turtle"):
        write("safety.ttl", turtle)
    for line in "".join(blocks(PAGES[page], "console")).splitlines():
        before = set(tmp_path.iterdir())
        output = run(*shlex.split(line.removeprefix("$ reqgraph ")), keys="q").stdout
        assert output.strip() not in ("", "No rows.", "No links.", "[]"), line
        assert [f for f in set(tmp_path.iterdir()) - before if f.name not in line + output] == []


def test_the_cookbook_gives_the_same_rows_in_both_languages(demo):
    text = PAGES[ROOT / "docs/queries.md"]
    for cypher, sparql in zip(blocks(text, "cypher"), blocks(text, "sparql"), strict=True):
        rows = sorted(demo.cypher(cypher).rows, key=str)
        assert rows and rows == sorted(demo.sparql(sparql).rows, key=str)


def test_the_python_example_approves_a_link(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(*blocks(PAGES[ROOT / "docs/reference.md"], "python"), {})
    assert len(demo.links(status="approved")) == 1


def test_the_contributors_loader_and_service_work(project, write, monkeypatch):
    examples = types.ModuleType("examples")
    exec("".join(blocks(PAGES[ROOT / "docs/contributing.md"], "python")), vars(examples))
    for package in ("loaders", "services"):
        monkeypatch.setitem(sys.modules, f"reqgraph.{package}.examples", examples)
    service = Service("keys", ("Requirement",), ("dependsOn",), (), {"a": "examples:propose"})
    monkeypatch.setitem(READERS, "lines", "examples:read_lines")
    monkeypatch.setitem(SERVICES, "keys", service)
    path = write("a.txt", "A-1: It shall start.\nstray\nA-2: It shall stop after A-1.")
    assert project.import_(path, kind="lines").skipped[0].where == "a.txt, line 2"
    project.analyze("keys")
    assert [link[1:4] for link in project.queue()] == [("A-2", "dependsOn", "A-1")]


def test_the_sparql_example_reads_the_endpoint(shared):
    names = {"address": shared.url, "token": shared.token("reader", "viewer")}
    exec(*blocks(PAGES[ROOT / "docs/api.md"], "python"), names)
    assert len(names["rows"]) == 60


def test_every_command_and_page_is_listed():
    listed = set(re.findall(r"(?m)^\| `(\w+)", PAGES[ROOT / "docs/reference.md"]))
    assert listed == set(typer.main.get_command(app).commands)
    rows = re.findall(
        r"(?m)^\| \[.*?\]\((docs/.*?)\)", PAGES[ROOT / "README.md"].split("## Manual")[1]
    )
    assert sorted(ROOT / row for row in rows) == sorted(ROOT.glob("docs/*.md"))


def test_the_ontology_reference_is_up_to_date():
    page, generated = PAGES[ROOT / "docs/ontology.md"], run_path(ROOT / "docs/reference_tables.py")
    assert generated["generated"](page) == page


def test_links_between_pages_lead_somewhere():
    links = [(p, to) for p, text in PAGES.items() for to in re.findall(r"\]\(([^)#:]+)[)#]", text)]
    assert links and [to for page, to in links if not (page.parent / to).exists()] == []
