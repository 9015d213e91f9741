import json
import subprocess

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reqgraph import Project, ReqgraphError


def ids(records, group=None):
    return [record.id.split(".")[-1] for record in records if group in (None, record.group)]


def starts(impact):
    return sorted(start.id for start in impact.starts)


@pytest.mark.both_stores
def test_a_requirement_reaches_what_rests_on_it_and_not_its_prerequisites(demo):
    found = demo.impact("PAY-2")
    assert ids(found.affected, "requirement") == ["PAY-3", "PAY-8", "PAY-9"]  # and not PAY-5
    assert ids(found.affected, "code") == ["TransferService", "LimitPolicy"]
    assert ids(found.affected, "test") == ["TransferServiceTest"]
    (far,) = [record for record in found.affected if record.id == "PAY-9"]
    assert [step[:4] for step in far.path] == [
        ("PAY-8", "requires", "PAY-2", "declared"),
        ("PAY-9", "requires", "PAY-8", "declared"),
    ]
    assert found.possible and not {r.uri for r in found.possible} & {r.uri for r in found.affected}
    assert {sum(s.status == "proposed" for s in r.path) for r in found.possible} == {1}


def test_a_decision_moves_a_guess_or_removes_it(demo):
    first, second, *_ = [r for r in demo.impact("PAY-2").possible if r.group == "review"]
    demo.approve(first.path[-1].link)
    demo.reject(second.path[-1].link)
    found = demo.impact("PAY-2")
    assert ids(found.affected, "review") == [first.id]
    assert not {first.id, second.id} & set(ids(found.possible))
    assert demo.impact("PAY-2", proposals=0)[1:3] == (found.affected, [])


def test_each_relation_carries_a_change_its_own_way(demo):
    def reached(name):
        return set(ids(demo.impact(name).affected, "requirement"))

    assert reached("AUTH-5") == {"AUTH-3", "AUTH-1"}  # what it refines, not their dependants
    assert reached("NFR-7") == {"AUTH-6"}
    assert reached("CARD-1") == {"CARD-2"}
    assert reached("NOTE-5") == {"AUTH-3"}
    assert reached("LimitPolicy.java") == {"PAY-3", "PAY-2"}
    assert reached("StatementService") == {"ACC-4", "ACC-5"}


def test_names_of_features_folders_and_sources(demo, tmp_path):
    demo.link("PAY-8", "refersTo", "ScheduledPayments")
    for name in ("Payments", "scheduled payments"):
        assert ids(demo.impact(name).affected, "requirement") == ["PAY-8", "PAY-9"]
    for name in ("console/src", str(tmp_path / "code/console")):
        assert starts(demo.impact(name)) == [
            "console/src/customerLookup.ts",
            "console/src/ticketQueue.ts",
        ]
    assert len(demo.impact("requirements.csv").starts) == 60
    with pytest.raises(ReqgraphError, match="Did you mean PAY-2"):
        demo.impact("PAY_2")


def test_shared_code_stops_the_search_and_says_so(project, write, tmp_path):
    write("src/Log.java", "class Log {}")
    for n in range(13):
        write(f"src/User{n}.java", f"/** Implements R-{n} */ class User{n} {{ Log log; }}")
    rows = "".join(f"R-{n},The system shall do job {n}.\n" for n in range(13))
    project.import_(write("reqs.csv", f"id,text\n{rows}"), tmp_path / "src")
    found = project.impact("Log")
    assert (len(ids(found.affected, "code")), ids(found.affected, "requirement")) == (13, [])
    assert "--wide" in found.notes[0]
    assert len(ids(project.impact("Log", wide=True).affected, "requirement")) == 13


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=6), st.integers(1, 4))
def test_distances_are_those_of_the_shortest_paths(tmp_path_factory, pairs, depth):
    folder, pairs = (
        tmp_path_factory.mktemp("impact"),
        {(1, 0), *((a, b) for a, b in pairs if a != b)},
    )
    rows = "".join(f"R{n},The system shall do job {n}.\n" for n in range(8))
    links = "".join(f"R{a},requires,R{b}\n" for a, b in sorted(pairs))
    (folder / "reqs.csv").write_text(f"id,text\n{rows}")
    (folder / "links.csv").write_text(f"source,relation,target\n{links}")
    project = Project(folder / "p")
    project.import_(folder / "reqs.csv", folder / "links.csv")
    found = project.impact("R0", depth=depth)
    true = nx.shortest_path_length(nx.DiGraph(list(pairs)), target=0)
    assert [(r.distance, r.id) for r in found.affected] == sorted(
        (distance, f"R{n}") for n, distance in true.items() if 0 < distance <= depth
    )
    assert bool(found.notes) == (max(true.values()) > depth)
    for record in found.affected:
        assert ["R0", *(s.source for s in record.path)] == [
            *(s.target for s in record.path),
            record.id,
        ]


@pytest.fixture
def git(bank, write, tmp_path):
    """The bank's files, committed. R-1 requires R-2, which CardFreezer implements."""

    def git(*arguments):
        who = ["-c", "user.name=Tester", "-c", "user.email=tester@example.org"]
        subprocess.run(["git", *who, *arguments], cwd=tmp_path, check=True, capture_output=True)

    bank.link("R-2", "implementedBy", "CardFreezer")
    bank.link("R-1", "requires", "R-2")
    write(".gitignore", ".reqgraph\n")
    git("init", "-b", "trunk")
    git("add", ".")
    git("commit", "-m", "Start")
    return git


def commit(git):
    git("add", "-A")
    git("commit", "-m", "Change")


@pytest.mark.both_stores
def test_a_range_starts_at_its_files_and_reports_the_unknown(bank, git, write):
    git("checkout", "-b", "work")
    write("src/cards/CardFreezer.java", "package cards; class CardFreezer { int changed; }")
    write("src/Größe neu.java", "class Size {}")
    commit(git)
    git("checkout", "trunk")
    write("notes.txt", "Only on trunk")
    commit(git)
    for name in ("trunk...work", "work^!", "trunk~1..work"):
        found = bank.impact(name)
        assert ids(found.affected, "requirement") == ["R-2", "R-1"]
        assert [unknown.name for unknown in found.unknown] == ["src/Größe neu.java"]
    assert len(bank.impact("work").unknown) == 2
    assert bank.impact("HEAD").starts == []


@pytest.mark.parametrize("how", [("rm",), ("mv", "src/cards/Renamed.java")])
def test_a_file_that_left_is_followed_before_and_after_an_import(bank, git, tmp_path, how):
    git(how[0], "src/cards/CardFreezer.java", *how[1:])
    commit(git)
    for _ in range(2):
        found = bank.impact("HEAD~1..")
        assert (ids(found.affected, "requirement"), found.unknown) == (["R-2", "R-1"], [])
        bank.import_(tmp_path / "src")


def test_a_changed_table_starts_at_its_changed_rows(bank, git, write, tmp_path):
    table = tmp_path / "reqs.csv"
    rows = table.read_text().replace("freeze", "block").replace("statement.", "statement")
    table.write_text(rows + "R-4,The system shall send alerts.\n")
    found = bank.impact("HEAD")
    assert (starts(found), ids(found.affected)) == (["R-2"], ["R-1", "CardFreezer"])
    assert found.unknown == [("reqs.csv:R-4", "It has not been imported.")]
    commit(git)
    bank.import_(table)
    found = bank.impact("HEAD^!")
    assert starts(found) == ["R-2", "R-4"] and found.affected[0].path[0].suspect
    write("reqs.csv", b"")
    assert "cannot be read as of the working tree" in bank.impact("HEAD").unknown[0].why


def test_a_specification_that_is_a_folder(bank, git, write, tmp_path):
    write("spec/.doorstop.yml", "settings:\n  digits: 3\n  prefix: SYS\n  sep: ''\n")
    for n in (1, 2):
        write(f"spec/SYS00{n}.yml", f"active: true\nlevel: {n}\ntext: The pump shall run {n} h.\n")
    commit(git)
    bank.import_(tmp_path / "spec")
    write("spec/SYS002.yml", "active: true\nlevel: 2\ntext: The pump shall stop.\n")
    commit(git)
    assert starts(bank.impact("HEAD^!")) == ["SYS002"]


def test_git_takes_no_option_and_runs_no_configured_program(bank, git, write, tmp_path):
    write(".gitattributes", "*.java diff=ours filter=ours\n")
    commit(git)
    keys = ("diff.external", "diff.ours.textconv", "filter.ours.clean", "core.fsmonitor")
    for key in keys:
        git("config", key, "touch ran; cat")
    git("config", "filter.ours.required", "true")
    path = tmp_path / "src/cards/CardFreezer.java"
    path.write_text(path.read_text().replace("freezeCard", "freezeCart"))
    assert starts(bank.impact("HEAD")) == ["cards/CardFreezer.java"]
    for name in ("--output=ran", "HEAD..--output=ran", "nowhere..HEAD", "HEAD\n"):
        with pytest.raises(ReqgraphError, match="No git repository"):
            bank.impact(name, git=True)
    assert not (tmp_path / "ran").exists()


def test_the_command_shows_proposals_apart(demo, run):
    facts, guesses = run("impact", "PAY-2").stdout.split("Possibly")
    assert "PAY-2 <-requires- PAY-8 <-requires- PAY-9" in facts
    assert "proposed" not in facts and "(proposed " in guesses
    assert json.loads(run("impact", "PAY-2", "--json").stdout)["affected"][0]["id"] == "PAY-3"
    assert "main..HEAD" in run("impact", "a..b", status=2).stderr
