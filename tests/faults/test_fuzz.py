"""Whatever a parser is given, it answers or raises ReqgraphError, and in time that is linear."""

import json
import random
import shutil

import pytest
from faults.children import in_child
from faults.heavy import HEAVY
from faults.parsers import PARSERS
from faults.small import contents

from reqgraph import Project, ReqgraphError

PIECES = [
    *"\n\r\t \0\x0c\x85\xa0\u2028\ufeff\u200b\"'`\\,;:|.-#*$?<>[](){}%&=²٣½İß😀",
    *("-1", "1e999", "nan", "9" * 30, "9" * 5_000, "null", "{}", "\\ud83d", "&#0;", "<b>", "</p>"),
    *("\n\n", "R-1", "shall", "1.2.3", "Total", "ID", ">>>", "<<<<<<<", "<!--", "<table>"),
]


def mutated(parser, chance):
    """A piece goes into a marked place or anywhere, or a stretch is dropped or repeated."""
    text = parser.sample
    for _ in range(chance.randint(1, 4)):
        marks = [at for at, sign in enumerate(text) if sign == "§"]
        at = chance.choice(marks if marks and chance.random() < 0.6 else range(len(text) + 1))
        end = at + chance.choice([0, 0, 1, 3, 10, 40])
        put = chance.choice([*chance.choices(PIECES, k=4), "", text[at:end] * 2])
        text = text[:at] + put + text[end:]
    return text.replace("§", "")


@pytest.mark.parametrize("name", PARSERS)
def test_only_reqgraphs_own_error_comes_out(name, tmp_path):
    parser, chance = PARSERS[name], random.Random(name)
    assert parser.read(parser.filled(0, ""), tmp_path)
    for _ in range(300):
        parser.attempt(mutated(parser, chance), tmp_path)


def test_a_decisions_file_with_odd_values_is_taken_whole_or_not_at_all(small, tmp_path):
    """Values move between fields and lines, so that most files get past the syntax."""
    shutil.copytree(small.folder, fresh := tmp_path / "fresh")
    small.undo(small.link("print-card", "similarTo", "print-loan").id)
    small.label("print-card", quality="security")
    for change in ("addService Cards", "addFeature Pin Cards", "rename Pin Code", "addClass Goal"):
        small.ontology.propose(*change.split(), approve=True)
    small.export_decisions(path := tmp_path / "decisions.jsonl")
    (head, *lines), chance, taken = path.read_text().splitlines(), random.Random(3), 0
    for _ in range(150):
        entries = [json.loads(line) for line in lines]
        records = [*entries, *(v for e in entries for v in e.values() if isinstance(v, dict))]
        texts = [(r, name) for r in records for name in r if isinstance(r[name], str)]
        for record, name in chance.sample(texts, 2):
            alike = [r[n] for r, n in texts if n == name]
            others = [r[n] for r, n in chance.sample(texts, 2)]
            record[name] = chance.choice([chance.choice(alike), *others, chance.choice(PIECES), ""])
        path.write_text("\n".join([head, *map(json.dumps, entries)]))
        shutil.copytree(fresh, small.folder, dirs_exist_ok=True)
        try:
            taken += (project := Project(small.folder)).import_decisions(path).added > 0
        except ReqgraphError:
            assert contents(small.folder) == contents(fresh)
        project.export_decisions(out := tmp_path / "out.jsonl")
        out.unlink()
    assert 30 < taken < 150


def attempt_heavy(name, folder):
    parser, size, make = HEAVY[name]
    PARSERS[parser].attempt(make(size), folder)
    return True


@pytest.mark.parametrize("name", HEAVY)
def test_an_input_that_is_built_to_be_slow_fits_under_the_caps(name, tmp_path):
    assert in_child(attempt_heavy, name, tmp_path, seconds=10, megabytes=500)


def test_half_an_emoji_and_an_empty_record_lose_no_other_row(project, write):
    text = (
        r'[{"id": "A", "text": "Pay \ud83d", "\udc00": 1}, {"id": null}, {"id": "B", "text": "Go"}]'
    )
    report = project.import_(write("issues.json", text))
    assert [(r.id, r.text) for r in project.requirements()] == [("A", "Pay \ufffd"), ("B", "Go")]
    assert report.skipped == [("issues.json, row 2", "it is empty")]


def test_a_control_code_after_html_in_markdown_is_only_text(project, write):
    project.import_(write("spec.md", "<div>REQ-1: The app shall start.</div>\a" + "\n" * 200))
    assert [r.text.strip(" \a") for r in project.requirements()] == ["The app shall start."]
