import json

import pytest
from labelled import ROWS, need_the_extra, table
from openpyxl import Workbook

from reqgraph import ReqgraphError
from reqgraph.services.training.adopted import adopted

need_the_extra()


def test_evaluate_needs_no_project_and_writes_only_into_out(run, write, tmp_path, monkeypatch):
    bad = [("shop", "", "F"), ("shop", "Be quick.", "n/a"), ("shop", "Print", " then send.", "F")]
    write("t.csv", table(ROWS + bad))
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.delenv("TORCHINDUCTOR_CACHE_DIR", raising=False)
    done = run("evaluate", "t.csv", "--task=type", "--models=svc,cnn", "--out=pictures", "--json")
    found = json.loads(done.stdout)
    assert (found["rows"], found["split"], found["folds"], done.stderr) == (48, "grouped", 4, "")
    accuracies = [(r["model"], r["figures"]["accuracy"]) for r in found["results"]]
    assert accuracies == [("svc", 1), ("cnn", 1), ("majority", 2 / 3)]
    assert {row["where"]: row["why"] for row in found["skipped"]} == {
        "t.csv, row 50": "it has no text",
        "t.csv, row 51": "n/a names no type",
        "t.csv, row 52": "it has more cells than the header",
    }
    written = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*")}
    assert written == {"t.csv", "tmp", "pictures", *found["pictures"]}
    assert len(found["pictures"]) == 6


def test_train_adopt_and_go_back(run, write, project):
    write("t.csv", table([row[1:] for row in ROWS], ("Requirement", "Quality")))
    printed = run("train", "t.csv", "--task", "quality", "--models", "knn", "--adopt").stdout
    assert "There are no groups" in printed and "uses knn for quality" in printed
    assert adopted(project.folder, "quality").name == "knn"
    assert "shipped model" in run("train", "--task", "quality", "--reset").stdout
    assert adopted(project.folder, "quality") is None
    assert "Give a table" in run("train", "--task", "quality", status=2).stderr


def test_a_workbook_with_a_cover_a_title_and_headings_of_its_own(project, tmp_path):
    book = Workbook()
    book.active.append(["Our labels"])
    sheet = book.create_sheet("Rows")
    for row in [("Labelled in May",), ("Team", "Sentence", "Verdict"), *ROWS]:
        sheet.append(row)
    book.save(path := tmp_path / "t.xlsx")
    found = project.evaluate(path, label="verdict", group="Team", models=["tree"])
    assert found.columns == {"text": "Sentence", "label": "Verdict", "group": "Team"}
    assert [row.name for row in found.results[0].figures.classes] == ["F", "PE", "SE"]
    assert found.notes[0] == "Only the sheet Rows was read."


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("words,class\na,b", {}, "name one with --text. Choose from: class, words"),
        (table(), {"group": "projekt"}, "no column projekt for --group. Did you mean project"),
        (table(), {"task": "qualty"}, "Did you mean quality"),
        (table(), {"models": ["forrest"]}, "Did you mean forest"),
        (table(), {"folds": 1}, "2 or more"),
        (table(), {"epochs": 0}, "1 or more"),
        (table(), {"base": "folder"}, "--models bert"),
        (table(ROWS[:2]), {}, "must have 2 to 100 classes, and has 1"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_input_names_its_fix(project, write, content, options, message):
    with pytest.raises(ReqgraphError, match=message):
        project.evaluate(write("t.csv", content), **options)
