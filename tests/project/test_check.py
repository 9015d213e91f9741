"""A team gates its changes with `check`."""

import json

import pytest
from conftest import CODE, REQUIREMENTS
from hypothesis import given
from hypothesis import strategies as st

from reqgraph import ReqgraphError
from reqgraph.services.check.baseline import compared
from reqgraph.services.check.findings import Finding, Known
from reqgraph.services.check.sarif import sarif

LINKS = "source,relation,target\n"
CLASH = "id,text\nA-1,The app shall store photos.\nA-2,The app shall never store photos.\n"
ONLY = '[check]\nuntraced = "off"\nuntested = "off"\n'


def found(checked, rule, *, new=True):
    return [f.id for f in checked.findings if f.rule == rule and f.new == new]


@pytest.mark.both_stores
def test_each_rule_finds_its_fault_and_nothing_is_written(bank, write, tmp_path):
    rows = "R-1,implementedBy,PasswordSignIn\nR-1,requires,R-2\nR-2,requires,R-1\n"
    rows += "R-3,conflictsWith,R-2\nR-9,requires,R-1\nR-3,triggers,R-1\nR-1,triggers,R-3\n"
    write("src/CardFreezerTest.java", "// Verifies: R-2\nclass CardFreezerTest {}")
    bank.import_(write("links.csv", LINKS + rows), tmp_path / "src")
    bank.link("R-3", "implementedBy", "StatementExport")
    write("src/docs/StatementExport.java", "package docs;\nclass StatementExport { int x; }")
    bank.import_(
        tmp_path / "src", write("more.csv", "id,text\nM-1,The app shall hold TBD notes.\n")
    )
    revision = bank._store.read(lambda graph: graph.revision())
    checked = bank.check()
    assert [(f.rule, f.level, f.id, f.where) for f in checked.findings] == [
        ("untraced", "error", "M-1", "more.csv, row 2"),
        ("untraced", "error", "R-2", "reqs.csv, row 3"),
        ("untested", "error", "M-1", "more.csv, row 2"),
        ("untested", "error", "R-1", "reqs.csv, row 2"),
        ("untested", "error", "R-3", "reqs.csv, row 4"),
        ("suspect", "error", "docs.StatementExport", "src/docs/StatementExport.java:2"),
        ("dangling", "error", "R-9", "links.csv, row 6"),
        ("cycle", "error", "R-1", "reqs.csv, row 2"),
        ("conflict", "error", "R-2", "reqs.csv, row 3"),
        ("wording", "warning", "M-1", "more.csv, row 2"),
    ]
    assert "R-1 → R-2 → R-1" in checked.findings[7].message
    assert [f.rule for f in checked.findings if f.guess] == ["wording"] and not checked.passed
    assert bank._store.read(lambda graph: graph.revision()) == revision


def test_a_proposal_is_no_coverage_until_it_is_approved(bank):
    bank.analyze("trace")
    proposal = next(link for link in bank.queue() if link.source == "R-2")
    assert found(bank.check(), "untraced") == ["R-1", "R-2", "R-3"]
    bank.approve(proposal.id)
    assert found(bank.check(), "untraced") == ["R-1", "R-3"]


def test_a_requirement_is_covered_through_all_of_its_refinements(bank, write):
    bank.import_(write("links.csv", LINKS + "R-2,refines,R-1\nR-3,refines,R-1\n"))
    bank.link("R-2", "implementedBy", "CardFreezer")
    assert found(bank.check(), "untraced") == ["R-1", "R-3"]
    bank.link("R-3", "implementedBy", "StatementExport")
    assert found(bank.check(), "untraced") == []


def test_a_guessed_conflict_is_marked_and_fails_only_on_request(project, write):
    project.import_(write("a.csv", CLASH))
    write(".reqgraph/settings.toml", ONLY)
    checked = project.check()
    assert checked.passed and "analyze --only conflict" in " ".join(checked.notes)
    strict = write("strict.toml", ONLY + 'possible_conflict = "error"')
    assert not project.check(settings=strict).passed  # though nothing was analysed
    project.analyze("conflict")
    (finding,) = (checked := project.check()).findings
    assert checked.passed and finding.guess and finding.message.startswith("A guess: A-1")
    project.reject(finding.link)
    assert project.check(settings=strict).findings == []
    project.approve(finding.link)
    assert [(f.rule, f.level) for f in project.check().findings] == [("conflict", "error")]


def test_what_was_withdrawn_is_not_checked_and_that_is_said(project, write):
    rows = "id,text,status\nA-1,It shall be on.,Won’t Do\nA-2,It shall be off.,Open\n"
    project.import_(write("a.csv", rows), write("l.csv", LINKS + "A-1,conflictsWith,A-2\n"))
    checked = project.check()
    assert {f.id for f in checked.findings} == {"A-2"} and found(checked, "conflict") == []
    assert "skip_states: 1" in checked.notes[0] and "No code is imported" in checked.notes[1]
    checked = project.check(settings=write("s.toml", "[check]\nskip_states = []"))
    assert found(checked, "conflict") == ["A-1"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("untested = false", '"error", "warning" or "off"'),
        ('untested = "eror"', "untested cannot be 'eror'"),
        ('untraces = "off"', "Did you mean untraced"),
        ("skip_states = [1]", "must be texts"),
    ],
)
def test_a_wrong_setting_is_an_error(bank, write, setting, message):
    with pytest.raises(ReqgraphError, match=message):
        bank.check(settings=write("s.toml", f"[check]\n{setting}"))


def test_a_baseline_survives_moved_renumbered_and_reworded_rows(project, write, tmp_path):
    texts = ["It shall ring.", "It shall blink twice a second.", "It shall stop.", "It shall hum."]

    def commit(*rows):
        lines = [f"1.{number},{text}\n" for number, text in enumerate(rows, 1)]
        project.import_(write("r.csv", "id,text\n" + "".join(lines)), replace=True)
        return project.check(baseline=baseline)

    baseline = write("base.jsonl", '{"reqgraph-baseline":1}')
    assert not commit(*texts).passed
    assert project.check(baseline=baseline, update_baseline=True).passed
    written = baseline.read_bytes()
    project.check(baseline=baseline, update_baseline=True)
    assert baseline.read_bytes() == written
    assert commit(*texts[:3], "It shall hum a tune.").passed
    checked = commit("A new one shall come first.", *texts)
    assert found(checked, "untraced") == ["1.1"] and checked.fixed == []
    checked = commit(*texts[1:])
    assert checked.passed
    assert [k[:2] for k in checked.fixed] == [("untested", "r.csv:1.1"), ("untraced", "r.csv:1.1")]


def test_an_old_project_and_a_fresh_one_write_the_same_baseline(project, write, tmp_path, run):
    rows = "id,text\n,The clerk shall freeze a stolen card at once.\nK-1,It shall ring.\n"
    links = write("l.csv", LINKS + "K-1,requires,K-2\n")
    project.import_(write("r.csv", rows + "K-2,It shall hum.\n"), links)
    project.import_(write("r.csv", rows.replace("stolen", "lost")))
    write(".reqgraph/settings.toml", "")
    project.check(baseline=tmp_path / "old.jsonl", update_baseline=True)
    run("--project", "fresh", "import", "r.csv", "l.csv")
    run("--project", "fresh", "check", "--baseline", "new.jsonl", "--update-baseline")
    assert (tmp_path / "old.jsonl").read_text() == (tmp_path / "new.jsonl").read_text()
    assert '"about":"l.csv: K-2"' in (tmp_path / "new.jsonl").read_text()


def test_a_rule_that_is_off_fixes_nothing_and_keeps_its_entries(bank, write, tmp_path):
    options = {"baseline": (baseline := tmp_path / "b.jsonl"), "update_baseline": True}
    bank.check(**options)
    before = baseline.read_text()
    assert bank.check(settings=write("s.toml", ONLY), **options).fixed == []
    assert baseline.read_text() == before
    baseline.write_text(before.replace("\n", "\n=======\n", 1))
    with pytest.raises(ReqgraphError, match="line 2: a merge conflict"):
        bank.check(baseline=baseline)
    bank.check(**options)
    assert baseline.read_text() == before


@given(st.lists(st.integers(0, 5), max_size=9), st.lists(st.integers(0, 5), max_size=9))
def test_an_entry_of_the_baseline_excuses_exactly_one_finding(now, then):
    def known(number):
        return Known("untraced", f"R-{number}", f"text {number}")

    blank = Finding(*[None] * len(Finding._fields))._replace(new=True)
    findings = [blank._replace(id=n, fingerprint=known(n)) for n in now]
    marked, fixed = compared(findings, list(map(known, then)))
    for n in range(6):
        assert sum(f.new for f in marked if f.id == n) == max(now.count(n) - then.count(n), 0)
        assert fixed.count(known(n)) == max(then.count(n) - now.count(n), 0)


SDOC = "[DOCUMENT]\nTITLE: D\n\n[REQUIREMENT]\nUID: X-1\nSTATEMENT: It shall ring.\n"
SDOC += "RELATIONS:\n- TYPE: Parent\n  VALUE: X-7\n"


@pytest.mark.parametrize(
    ("files", "rule", "places"),
    [
        (
            {"r.csv": 'id;text\r\nA;"It rings,\r\nand hums."\r\n\r\nB;It fits a 5" disk.\r\n'},
            "untraced",
            [("r.csv", 2), ("r.csv", 5)],
        ),
        (
            {"r.md": "# Spec\n\n- A-1: It shall **ring**.\n\n- A-2: It shall\n  ring.\n"},
            "untraced",
            [("r.md", 3), ("r.md", 5)],
        ),
        ({"spec/deep/d.sdoc": SDOC}, "untraced", [("spec/deep/d.sdoc", 6)]),
        ({"spec/deep/d.sdoc": SDOC}, "dangling", [("spec/deep/d.sdoc", 4)]),
        ({"d.sdoc": SDOC}, "dangling", [("d.sdoc", 4)]),
        (
            {
                "door/.doorstop.yml": "settings:\n  prefix: D\n",
                "door/D1.yml": "text: It shall ring.\n",
            },
            "untraced",
            [("door/D1.yml", 1)],
        ),
        ({"src/a/b.py": "\n# Implements: Z-9\nx = 1\n"}, "dangling", [("src/a/b.py", 2)]),
    ],
)
def test_a_finding_has_its_file_and_line(project, write, tmp_path, files, rule, places):
    for name, text in files.items():
        write(name, text)
    project.import_(tmp_path / next(iter(files)).split("/")[0])
    findings = project.check(lines=True).findings
    assert [(f.file, f.line) for f in findings if f.rule == rule] == places


def test_sarif_has_what_code_scanning_needs(write, tmp_path, run):
    (tmp_path / ".git").mkdir()
    write("spec/my reqs.csv", "id,text\n[A](b){0},It shall ring.\n")
    run("--project", "spec/.reqgraph", "import", "spec/my reqs.csv")
    for _ in range(2):  # it replaces its own file
        run("--project", "spec/.reqgraph", "check", "--sarif", "out.sarif", status=1)
    log = json.loads((tmp_path / "out.sarif").read_text())
    (only,) = log["runs"]
    rules = {rule["id"]: rule for rule in only["tool"]["driver"]["rules"]}
    assert log["version"] == "2.1.0" and [r["ruleId"] for r in only["results"]] == [*rules][:2]
    for rule in rules.values():
        assert all(rule[part]["text"] for part in ("shortDescription", "fullDescription", "help"))
    first, second = only["results"]
    assert first["message"]["text"] == r"\[A\](b){{0}} has no code."
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "spec/my%20reqs.csv"},
        "region": {"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 2},
    }
    hashes = [r["partialFingerprints"]["primaryLocationLineHash"] for r in (first, second)]
    assert len(set(hashes)) == 2


def test_sarif_past_the_limit_keeps_new_errors_and_says_so(bank, monkeypatch):
    monkeypatch.setattr("reqgraph.services.check.sarif.MOST", 2)
    *known, last = bank.check().findings
    findings = [*(finding._replace(new=False) for finding in known), last]
    (only,) = json.loads(sarif(findings, [], compared=True))["runs"]
    assert [result["baselineState"] for result in only["results"]] == ["new", "unchanged"]
    assert "too many: 4" in json.dumps(only["invocations"])


@pytest.mark.parametrize("name", ["reqs.csv", "src/cards/CardFreezer.java", "src", "notes.json"])
def test_no_option_overwrites_a_users_file(bank, write, tmp_path, name):
    write("notes.json", "{}")
    for options in (
        {"sarif": tmp_path / name},
        {"baseline": tmp_path / name, "update_baseline": True},
    ):
        with pytest.raises(ReqgraphError, match="not overwritten"):
            bank.check(**options)
    assert (tmp_path / "reqs.csv").read_text() == REQUIREMENTS
    assert (tmp_path / "src/cards/CardFreezer.java").read_text() == CODE["cards/CardFreezer.java"]


def test_the_command_exits_0_1_or_2(bank, write, run):
    assert "Failed: 6 errors" in run("check", status=1).stdout
    for wrong in (["--baseline", "none"], ["--settings", "none"], ["--update-baseline"]):
        run("check", *wrong, status=2)
    run("--project", "nowhere", "check", status=2)
    run("check", "--baseline", "b.jsonl", "--update-baseline")
    run("link", "R-1", "implementedBy", "PasswordSignIn")
    assert "untraced reqs.csv:R-1" in run("check", "--baseline", "b.jsonl").stdout
    assert json.loads(run("decisions", "export", "d.jsonl", "--json").stdout)["decisions"] == 1
    assert "new to the project: 0" in run("decisions", "import", "d.jsonl").stdout
    run("import", write("reqs.csv", REQUIREMENTS + "R-4\x1b[2J,It shall ring.\n"))
    assert "\x1b" not in run("check", "--baseline", "b.jsonl", status=1).stdout
    checked = json.loads(run("check", "--baseline", "b.jsonl", "--json", status=1).stdout)
    assert [f["line"] for f in checked["findings"] if f["new"]] == [5, 5]
