"""What stays in a requirement's text, and what never becomes one."""

import pytest
from documents import Reading

from reqgraph.errors import ReqgraphError

LOCK = "The door shall lock."


@pytest.fixture
def read(write):
    return lambda text, name="spec.md": Reading(write(name, text))


@pytest.mark.parametrize(
    "filler", ["Etc.", "...", "TODO", "TBD: ask", "[Insert more here]", "Example: It must beep."]
)
def test_filler_and_examples_are_reported_and_not_stored(read, filler):
    found = read(f"# Requirements\n- Night mode\n- {filler}\n")
    assert found.texts == ["Night mode"]
    assert "spec.md:3" in found.skipped


def test_a_row_of_dots_is_no_requirement(read):
    assert read(f"| ID | Requirement |\n|-|-|\n| R1 | {LOCK} |\n| ... | ... |\n").texts == [LOCK]


@pytest.mark.parametrize(
    "fields",
    [
        "**Author:** Will Ortiz",
        "Reviewer: Will Ortiz\nStatus: Draft",
        "- Assigned to: Will Ortiz\n",
        "| Field | Value |\n|-|-|\n| Priority | Low |\n| Originator | Will Ortiz |\n",
    ],
)
def test_people_are_left_out_and_the_statement_below_them_is_not(read, fields):
    found = read(f"## FR-1: Locking\n{fields}\n{LOCK}\n")
    assert found.keyed == {"FR-1": LOCK}
    assert "Ortiz" not in repr(found.batch.nodes)
    assert "may name people" in "".join(found.batch.notes)


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (
            "- Owner: all doors\n- Status: open or shut",
            "- Owner: all doors\n- Status: open or shut",
        ),
        ("| Zone | Delay |\n|-|-|\n| A | 5 |", "Zone | Delay\nA | 5"),
        ("```\nOPEN\n  SHUT\n```", "OPEN\n  SHUT"),
    ],
)
def test_a_statement_keeps_what_it_announces(read, written, kept):
    found = read(f"FR-1: The panel shall show:\n\n{written}\n\nPriority: High\n")
    assert found.keyed == {"FR-1": f"The panel shall show:\n{kept}"}
    assert found.items["FR-1"].text("priority") == "High"


@pytest.mark.parametrize(
    ("written", "meant"), [("2*3*4", "2*3*4"), ("10<sup>3</sup>", "10^3"), ("<del>5</del>6", "6")]
)
def test_markup_does_not_change_a_number(read, written, meant):
    assert read(f"It shall log {written} entries.").texts == [f"It shall log {meant} entries."]


@pytest.mark.parametrize("heading", ["History", "Approvals", "Performance", "Nice to have"])
def test_a_heading_among_requirements_names_a_part_of_the_product(read, heading):
    found = read(f"# Door\n## Requirements\n### {heading}\n- Last week's entries\n")
    assert found.texts == ["Last week's entries"]


def test_prose_under_a_quality_is_a_requirement(read):
    text = "# Door\n## Requirements\n### Performance\nThe door opens within a second.\n"
    assert read(text).texts == ["The door opens within a second."]


def test_the_history_of_a_document_stays_out(read):
    text = f"# Door requirements\n## History\n- First draft\n## Locking\n- {LOCK}\n"
    assert read(text).texts == [LOCK]


def test_a_use_case_table_has_its_id_as_its_key(read):
    text = "| Use Case ID | UC-1 |\n|-|-|\n| Use Case Name | Enter |\n| Description | Go in. |\n"
    assert read(text).keyed == {"UC-1": "Go in."}


def test_examples_that_openfasttrace_is_told_to_ignore_are_ignored(read):
    text = f"<!-- oft:off -->\n`req~x~1`\nAn example.\n<!-- oft:on -->\n\n`req~lock~1`\n{LOCK}\n"
    found = read(text)
    assert found.keyed == {"req~lock~1": LOCK}
    assert "oft:off" in found.skipped


def test_text_that_markdown_would_swallow_is_pointed_out(read):
    found = read("| ID | Requirement |\n|-|-|\n| R1 | It shall read a|b. |\n")
    assert "spec.md:3: a row has more cells" in "".join(found.batch.notes)
    with pytest.raises(ReqgraphError, match=r"spec\.md:3: a comment has no -->"):
        read(f"{LOCK}\n\n<!-- later\n\nThe door shall open.\n")


def test_a_story_on_three_lines_is_one_story(read):
    found = read(
        "As a guest\nI want a bell\nso that you come\nAs a guard\nI need a list\n", "s.txt"
    )
    assert found.texts == ["As a guest I want a bell so that you come", "As a guard I need a list"]


def test_a_number_that_wraps_to_the_start_of_a_line_is_no_clause(read):
    text = """\
2.1 The pump shall stop when the pressure is above the limit that was set, and
    shall stay stopped.

2.2 The pump shall deliver at least 20 litres a minute at a pressure of up to
    3.5 Bar at the outlet.
"""
    assert read(text, "spec.txt").keyed["2.2"].endswith("of up to 3.5 Bar at the outlet.")
