import csv
import json
import subprocess
import sys

import pexpect
import pytest


@pytest.mark.both_stores
def test_the_demo_builds_once_and_keeps_decisions(run, tmp_path, store_kind):
    assert "reqgraph queue" in run("demo").stdout
    project = ("--project", "reqgraph-demo/.reqgraph")
    best = json.loads(run(*project, "queue", "--json").stdout)[0]
    run(*project, "approve", best["id"])
    run("demo")
    assert json.loads(run(*project, "show", best["id"], "--json").stdout)["link"]["decided_by"]
    assert [path.name for path in tmp_path.iterdir()] == ["reqgraph-demo"]


def test_the_demo_goes_where_project_says_but_never_into_other_work(run, bank):
    run("--project", "new", "demo")
    assert len(json.loads(run("--project", "new", "list", "requirements", "--json").stdout)) == 60
    assert "in use" in run("--project", ".reqgraph", "demo", status=2).stderr
    assert "in use" in run("demo", "src", status=2).stderr


@pytest.mark.both_stores
def test_json_has_the_promised_fields(run, bank, write):
    path = write(
        "links.csv", "source,relation,target\nR-1,implementedBy,CardFreezer\nR-1,calls,X\n"
    )
    report = json.loads(run("import", path, "--json").stdout)
    assert (report["read"], report["nodes"], report["links"]) == (2, {}, 1)
    assert report["skipped"] == [{"where": "links.csv, row 3", "why": "nothing is called X"}]
    (link,) = json.loads(run("list", "links", "--status", "declared", "--json").stdout)
    assert (
        link.items()
        >= {
            "source": "R-1",
            "relation": "implementedBy",
            "target": "cards.CardFreezer",
            "target_path": "cards/CardFreezer.java",
            "suspect": False,
            "score": None,
            "evidence": "stated in links.csv, row 2",
        }.items()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--project", "nowhere", "status"], "no project"),
        (["--project", "nowhere", "sparql", "ASK {}"], "no project"),
        (["--project", "nowhere", "approve", "x"], "no project"),
        (["--project", "nowhere", "import", "missing.csv"], "missing.csv does not exist"),
        (["import", "reqs.csv", "--map", "text"], "NAME=VALUE"),
        (["import", "reqs.csv", "--kind", "poem"], "not a kind"),
        (["analyze", "--only", "trase"], "Did you mean trace?"),
        (["list", "links", "--status", "aproved"], "Did you mean approved?"),
        (["show", "R-9"], "nothing is called R-9"),
        (["link", "R-1", "implementedBy", "R-2"], "cannot lead from"),
        (["cypher", "--saved", "code-for"], "--param key="),
        (["export", "no/such/folder.ttl"], "cannot be written"),
    ],
)
def test_bad_input_exits_2_with_its_cause(run, bank, tmp_path, arguments, message):
    done = run(*arguments, "--json", status=2)
    assert message in done.stderr and done.stdout == ""
    assert not (tmp_path / "nowhere").exists()


def test_a_cut_answer_says_so_beside_clean_json(run, bank):
    query = "SELECT ?row { ?r rg:row ?row FILTER (?row > $least) } ORDER BY ?row"
    done = run("sparql", query, "--param", "least:=2", "--limit", "1", "--json")
    assert json.loads(done.stdout) == [{"row": 3}] and "Cut at 1 row" in done.stderr


def test_text_is_no_formula_and_no_control_code(run, project, write):
    odd = "B,An \x1b]0;escape\x07 and [red]red[/red].\n"
    plain = "".join(f"C{number},Ordinary text.\n" for number in range(30))
    project.import_(write("r.csv", "id,text\nA,=1+1\n" + odd + plain))
    rows = list(csv.reader(run("sparql", "--saved", "untraced", "--csv").stdout.splitlines()))
    assert rows[:2] == [["id", "text"], ["A", "'=1+1"]]
    for arguments in (["list", "requirements"], ["show", "B"]):
        shown = run(*arguments).stdout
        assert "[red]red[/red]" in shown and "\x1b" not in shown and "\x07" not in shown


@pytest.mark.both_stores
def test_the_queue_takes_one_key_a_decision_in_a_terminal(bank, tmp_path):
    bank.analyze()
    first, second, third = bank.queue()
    terminal = pexpect.spawn(sys.executable, ["-m", "reqgraph", "queue"], cwd=tmp_path)
    for shown, key in [(first, "r"), (second, "u"), (first, "a"), (second, "s"), (third, "r")]:
        terminal.expect(rf"(?s)Link {shown.id}.*Evidence.*\[q\]uit")
        terminal.send(key)
    terminal.expect("That was the last")
    terminal.send("q")
    terminal.expect("1 approved, 1 rejected, 1 skipped")
    states = [bank.show(link.id).link.status for link in (first, second, third)]
    assert states == ["approved", "proposed", "rejected"]


def test_long_work_shows_progress_in_a_terminal(bank, tmp_path):
    command = ["-m", "reqgraph", "analyze"]
    terminal = pexpect.spawn(sys.executable, command, cwd=tmp_path, env={"TERM": "xterm"})
    assert b"Ranking code" in terminal.read()


@pytest.mark.parametrize("arguments", [["--help"], ["list", "links"]])
def test_quick_commands_load_no_heavy_library(bank, tmp_path, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "reqgraph", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded and loaded.isdisjoint({"numpy", "tree_sitter", "jpype", "rich"})


def test_a_suspect_link_shows_the_words_that_changed(run, bank, write, tmp_path):
    link = bank.link("R-2", "implementedBy", "CardFreezer")
    text = (tmp_path / "reqs.csv").read_text().replace("freeze a", "block a")
    write("src/auth/PasswordSignIn.java", "package auth; class PasswordSignIn { int tries; }")
    bank.import_(write("reqs.csv", text), tmp_path / "src")
    for arguments in (["show", link.id], ["queue"], ["diff"]):
        shown = run(*arguments, keys="q").stdout
        assert "shall [-freeze-] {+block+} a card" in shown
    assert "~ auth.PasswordSignIn" in shown


@pytest.mark.both_stores
def test_a_key_that_repeats_is_shown_with_its_source(run, bank, write):
    bank.import_(write("old.csv", "id,text\nR-1,The clerk shall stamp the form.\n"), source="old")
    link = bank.link("R-2", "requires", "old:R-1")
    assert (link.target, link.source_label, link.target_label) == ("R-1", "R-2", "R-1 (old)")
    assert "R-1 (old)" in run("list", "links").stdout
    assert "Needs R-1 (old)" in run("plan", "--capacity", "9").stdout


def test_analyze_says_on_its_first_line_what_each_service_did(run, bank):
    lines = run("analyze", "--only", "trace,reviews,conflict").stdout.splitlines()
    assert lines[:3] == [
        "reviews: not run, as it needs reviews: add some with `reqgraph import`.",
        "trace: 3 proposals; 3 new, 0 withdrawn.",
        "conflict: nothing to propose.",
    ]


def test_the_help_cuts_no_summary(run):
    assert "..." not in run("--help").stdout.partition("Commands:")[2]
