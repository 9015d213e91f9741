"""The manual's examples, run on the demo."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from reqgraph.cli import app
from reqgraph.ontology.schema import read_schema

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


@pytest.mark.parametrize(
    "page", [p for p, text in PAGES.items() if blocks(text, "console")], ids=lambda p: p.name
)
def test_the_commands_run(page, demo, run, write):
    for turtle in blocks(PAGES[page], "turtle"):
        write("safety.ttl", turtle)
    for line in "".join(blocks(PAGES[page], "console")).splitlines():
        output = run(*shlex.split(line.removeprefix("$ reqgraph ")), keys="q").stdout
        assert output.strip() not in ("", "No rows.", "No links.", "[]"), line


def test_the_cookbook_gives_the_same_rows_in_both_languages(demo):
    text = PAGES[ROOT / "docs/queries.md"]
    for cypher, sparql in zip(blocks(text, "cypher"), blocks(text, "sparql"), strict=True):
        rows = sorted(demo.cypher(cypher).rows, key=str)
        assert rows and rows == sorted(demo.sparql(sparql).rows, key=str)


def test_the_python_example_approves_a_link(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(*blocks(PAGES[ROOT / "docs/reference.md"], "python"), {})
    assert len(demo.links(status="approved")) == 1


def test_every_command_class_and_relation_is_listed():
    schema = read_schema()
    listed = {
        name: set(re.findall(r"(?m)^\| `(\w+)", PAGES[ROOT / f"docs/{name}.md"]))
        for name in ("reference", "ontology")
    }
    assert listed["reference"] == set(typer.main.get_command(app).commands)
    assert listed["ontology"] == {*schema.classes, *schema.below("relation")}


def test_links_between_pages_lead_somewhere():
    links = [(p, to) for p, text in PAGES.items() for to in re.findall(r"\]\(([^)#:]+)[)#]", text)]
    assert links and [to for page, to in links if not (page.parent / to).exists()] == []
