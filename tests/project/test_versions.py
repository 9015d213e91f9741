import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reqgraph import ReqgraphError
from reqgraph.project.sources.versions import word_difference

ROWS = [
    "The customer shall sign in with a password.",
    "The customer shall freeze a card.",
    "The system shall export a monthly statement.",
    "The system shall answer within 2 seconds.",
    "The clerk shall see the history of an account.",
]


def keyless(rows):
    return "Text\n" + "\n".join(rows)


def numbered(rows):
    return "No,Text\n" + "\n".join(f"{n},{row}" for n, row in enumerate(rows, 1))


def linked(project):
    details = [project.show(link.id) for link in project.links()]
    return [
        (k.source.properties["text"], k.target.properties["text"], k.link.suspect) for k in details
    ]


def prefixed(rows):
    return "ID,Text\n" + "\n".join(f"FR-{n},{row}" for n, row in enumerate(rows, 1))


def undecided(rows):
    return "ID,Text\n" + "\n".join(f"TBD,{row}" for row in rows)


@pytest.mark.parametrize(
    ("layout", "place"), [(prefixed, 0), (undecided, 0), (undecided, 4), (numbered, 3)]
)
def test_a_decision_follows_its_text_when_a_row_is_inserted(project, write, layout, place):
    project.import_(write("r.csv", layout(ROWS)))
    first, *_, last = project.requirements()
    project.link(last.uri, "requires", first.uri)
    edited = ROWS[4].replace("see", "view")
    rows = [*ROWS[:place], "The app shall print a receipt.", *ROWS[place:4], edited]
    project.import_(write("r.csv", layout(rows)))
    assert linked(project) == [(edited, ROWS[0], True)]


@pytest.mark.both_stores
@pytest.mark.parametrize("layout", [keyless, numbered])
def test_rows_keep_their_decisions_when_moved_and_edited(project, write, layout):
    project.import_(write("r.csv", layout(ROWS)))
    ids = [r.id for r in project.requirements()]
    project.link(ids[1], "requires", ids[0])
    project.link(ids[3], "refines", ids[2])
    edited = ROWS[3].replace("2 seconds", "3 seconds at most")
    rows = ["The system shall print a receipt.", edited, ROWS[2], ROWS[0].upper(), ROWS[1][:-1]]
    report = project.import_(write("r.csv", layout(rows)))
    assert (report.changed, report.suspect) == (1, 1)
    assert (report.added, report.retired) == (1, 1)
    assert sorted(linked(project)) == [(rows[4], rows[3], False), (edited, ROWS[2], True)]
    if layout is keyless:
        assert [r.id for r in project.requirements()][1:] == [ids[3], ids[2], ids[0], ids[1]]
    assert project.import_(write("r.csv", layout(rows))).changed == 0


def test_another_story_in_the_same_frame_inherits_nothing(project, write):
    wishes = ["start a round", "invite estimators", "see the votes", "export the results"]
    stories = [f'"As a moderator, I want to {wish}, so that we can play."' for wish in wishes]
    project.import_(write("r.csv", keyless(stories)))
    stories[3] = stories[3].replace("export the results", "delete my account")
    report = project.import_(write("r.csv", keyless(stories)))
    assert (report.added, report.changed, report.retired) == (1, 0, 1)


def test_a_first_wording_that_returns_beside_its_edit_gets_a_key_of_its_own(project, write):
    edited = ROWS[1].replace("a card", "a credit card")
    for rows in (ROWS, [edited, ROWS[0], *ROWS[2:]], [edited, *ROWS]):
        project.import_(write("r.csv", keyless(rows)))
    assert len({r.id for r in project.requirements()}) == 6


def test_equal_texts_are_told_apart_by_their_parents(project, write):
    parts = {name: f"{name},\n,Search\n" for name in ("Shop", "Help", "Blog")}
    project.import_(write("r.csv", "Title 1,Title 2\n" + parts["Shop"] + parts["Help"]))
    before = [r.uri for r in project.requirements()]
    project.import_(write("r.csv", "Title 1,Title 2\n" + "".join(reversed(parts.values()))))
    assert [r.uri for r in project.requirements()][2:] == before[2:] + before[:2]


def test_a_link_table_that_a_renumbering_overtook_is_suspect(project, write):
    links = write("l.csv", "source,relation,target\n2,requires,1\n")
    project.import_(write("r.csv", numbered(ROWS)), links)
    project.import_(write("r.csv", numbered(["The system shall greet.", *ROWS])))
    assert [link.suspect for link in project.links()] == [True]


def test_rewording_leaves_the_outline_alone_and_other_imports_do_too(project, write):
    project.import_(write("r.csv", "ID,Text\nCards,\nA-1,It shall freeze.\n"))
    project.import_(write("r.csv", "ID,Text\nCards,\nA-1,It shall thaw.\n"))
    project.import_(write("other.csv", "ID,Text\nB-1,It shall pay.\n"))
    assert [(k.relation, k.suspect) for k in project.links()] == [("isPartOf", False)]


@pytest.mark.both_stores
def test_any_two_imports_can_be_compared(project, write):
    project.import_(write("r.csv", "id,text\nA,Pay 5 EUR.\nB,Refund.\nC,List.\n"))
    with pytest.raises(ReqgraphError, match="No source has a second version"):
        project.diff()
    project.import_(write("r.csv", "id,text\nA,Pay 6 EUR.\nC,list\nD,Sort.\n"))
    for _ in range(2):
        project.import_(write("r.csv", "id,text\nA,Pay 7 EUR now.\nB,Refund.\nC,List.\nD,Sort.\n"))

    def summary(*names):
        found = project.diff(*names)
        return [[change.id for change in changes] for changes in found[2:5]]

    assert summary() == summary("r.csv") == summary("r.csv@2", "r.csv") == [["B"], [], ["A"]]
    assert summary("r.csv@2") == [["D"], ["B"], ["A"]]
    assert summary("r.csv@1", "r.csv@3") == [["D"], [], ["A"]]
    assert project.diff("r.csv@2").reworded[0].words == [
        ("kept", "Pay"),
        ("removed", " 5"),
        ("added", " 6"),
        ("kept", " EUR."),
    ]
    with pytest.raises(ReqgraphError, match="has the versions 1 to 3"):
        project.diff("r.csv@4")


def test_two_files_are_compared_without_a_project(run, write, tmp_path):
    write("old.csv", numbered(ROWS))
    write("new.csv", numbered([*ROWS[1:3], ROWS[3].replace("2", "3"), ROWS[4]]))
    lines = run("diff", "old.csv", "new.csv").stdout.splitlines()
    assert lines[1:3] == [
        f"- 1  {ROWS[0]}",
        "~ 3 (was 4)  The system shall answer within [-2-] {+3+} seconds.",
    ]
    assert len(json.loads(run("diff", "old.csv", "new.csv", "--json").stdout)["renamed"]) == 3
    assert not (tmp_path / ".reqgraph").exists()


@given(st.text("ab .,5"), st.text("ab .,5"))
def test_a_word_difference_holds_both_texts(before, after):
    runs = word_difference(before, after)
    for text, absent in ((before, "added"), (after, "removed")):
        joined = "".join(words for how, words in runs if how != absent)
        assert joined.replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_and_edited_rows_without_keys_are_all_recognised(project, write, seed):
    draw = random.Random(seed)
    words = [f"word{n}" for n in range(300)]
    rows = {n: ["The system shall", *draw.sample(words, 7)] for n in range(200)}

    def load():
        order = draw.sample(list(rows), len(rows))
        lines = (f"{' '.join(rows[n])},{n}" for n in order)
        project.import_(write("r.csv", "Text,Mark\n" + "\n".join(lines)))
        return {r.columns["Mark"]: r.id for r in project.requirements()}

    before = load()
    for n in draw.sample(list(rows), 60):
        rows[n][draw.randint(1, 7)] = draw.choice(words)
    assert load() == before
