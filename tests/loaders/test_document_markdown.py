import pytest
from documents import Reading
from hypothesis import given
from hypothesis import strategies as st

from reqgraph.errors import ReqgraphError

LOCK, LOG = "The door shall lock.", "The door shall log each entry."


@pytest.fixture
def read(write):
    return lambda text, **mapping: Reading(write("spec.md", text), **mapping)


@pytest.mark.parametrize(
    ("form", "key"),
    [
        ("{}: {}\n\n", "REQ-{}"),
        ("{}: {}\n", "REQ-{}"),
        ("[{}] {}\n\n", "SRS-1{}"),
        ("**{}** {}\n\n", "FR1.{}"),
        ("- **{}**: {}\n", "NFR-Perf-00{}"),
        ("- [x] {} - {}\n", "R{}"),
        ("1. {} {}\n", "SYS_DOOR_{}"),
        ("### {}\n\n{}\n\n", "REQ-{}"),
        ("### 3.1 {}: Doors\n{}\n\n", "FR-{}"),
        ("### Doors ({})\n{}\n\n", "FR-{}"),
        ("### Doors\n**ID:** {}\n\n**Description:** {}\n\n", "FR-{}"),
        ("### {}\n#### Description\n{}\n\n", "Requirement {}"),
        ("**{}: Doors**\n\n{}\n\n", "FR-{}"),
        ("{}\n{}\n\n", "REQ-{}"),
        ("{1} [{0}]\n\n", "REQ-{}"),
        ("{} {}\n\n", "3.1.{}"),
        ("| ID | {} |\n|-|-|\n| Description | {} |\n\n", "REQ-{}"),
        ("| Field | Value |\n|-|-|\n| ID | {} |\n| Description | {} |\n\n", "REQ-{}"),
        ("### {}\n| Field | Value |\n|-|-|\n| Description | {} |\n| Risk | Low |\n\n", "REQ-{}"),
    ],
)
def test_keys_are_found_however_a_team_writes_them(read, form, key):
    body = form.format(key.format(1), LOCK) + form.format(key.format(2), LOG)
    found = read(f"# Door\n\n## Behaviour\n\n{body}")
    assert found.keyed == {key.format(1): LOCK, key.format(2): LOG}
    assert found.parents[key.format(2)] == "Behaviour"


def test_names_and_quantities_at_the_start_are_not_keys(read):
    texts = ["AES-256 Encryption shall be used.", "MP3 Files shall play.", "2.4 GHz shall be used."]
    assert read("\n\n".join(texts)).texts == texts


def test_fields_below_a_requirement_are_kept_but_people_are_not(read):
    found = read(
        f"## FR-1: Locking\n- **Description**: {LOCK}\n- **Priority**: High\n- **Owner**: Ada\n"
        "- **Acceptance criteria**:\n  - It locks in a second\n- **Source**: Workshop\n"
        f"- **Dependencies**: FR-2\n\n## FR-2 Logging\n{LOG}\n\nRationale: It is the law.\n"
    )
    first = found.items["FR-1"]
    assert (first.text("title"), first.text("priority")) == ("Locking", "High")
    assert first.text("text") == f"{LOCK}\nAcceptance criteria:\n  - It locks in a second"
    assert found.columns("FR-1") == {"Source": "Workshop"}
    assert found.items["FR-2"].text("rationale") == "It is the law."
    assert found.links == {("FR-1", "dependsOn", "FR-2")}


def test_a_keyed_heading_above_keyed_items_is_a_section(read):
    found = read(f"## FR-1 Doors\n- FR-1.1 (Locking): {LOCK}\n- FR-1.2: {LOG}\n")
    assert found.keyed == {"FR-1.1": LOCK, "FR-1.2": LOG}
    assert (found.parents["FR-1.1"], found.items["FR-1.1"].text("title")) == ("Doors", "Locking")


def test_a_lead_in_keeps_its_list_unless_the_items_stand_alone(read):
    found = read(
        "The door shall open for:\n\n- staff\n  - on duty\n- guests\n\n"
        f"The requirements are as follows:\n\n- {LOCK}\n- {LOG}\n"
    )
    assert found.texts == ["The door shall open for:\n- staff\n  - on duty\n- guests", LOCK, LOG]


def test_bullets_count_only_under_a_heading_that_promises_requirements(read):
    found = read(
        "---\ntitle: The door shall not be front matter\n---\n# Door Requirements\n"
        "- [Features](#features)\n## Team\n- Ada\n## Features\n- Entry\n  - Open with a badge\n"
        "### Exit\n- Open with a button\n```\nREQ-1: The code shall be ignored.\n```\n"
        "## Glossary\n- Badge: a card that staff must carry\n"
    )
    assert found.texts == ["Open with a badge", "Open with a button"]
    assert found.sections == ["Door Requirements", "Features", "Entry", "Exit"]
    assert "spec.md:17: not taken" in found.skipped
    assert "spec.md:7: no requirement in 1 paragraph under 'Team'" in found.skipped


def test_beside_keys_a_stray_shall_is_reported_and_unkeyed_sections_are_read(read):
    found = read(
        f"# Purpose\nThe team shall meet.\n# Functional requirements\nR-1: {LOCK}\n\nR-2: {LOG}\n\n"
        "R-3: Deleted.\n\nR-4: Doors are red.\n# Quality requirements\n- Opens within a second\n"
    )
    assert found.texts == [LOCK, LOG, "Doors are red.", "Opens within a second"]
    assert "spec.md:2: not taken, as it has no key" in found.skipped
    assert "The team shall meet." in found.skipped
    assert "R-3 Deleted." in found.skipped


def test_only_tables_of_requirements_are_read(read):
    found = read(
        f"# Door\nID | Description | Priority\n-|-|-\nD-1 | {LOCK} | High\n\n"
        "Name | Description\n-|-\nbolt | Holds the door\n\n"
        f"<table><tr><th>ID</th><th>Text</th></tr><tr><td>D-2</td><td>{LOG}</td></tr></table>\n\n"
        "# Revision history\nID | Description\n-|-\nD-1 | Reworded\n"
    )
    assert found.keyed == {"D-1": LOCK, "D-2": LOG}
    assert "spec.md:6: no requirement in 1 table" in found.skipped


def test_markup_goes_and_placeholders_stay(read):
    found = read("R-1: The *door* shall ~~not~~ greet <name> in [`red`](http://example.org).")
    assert found.texts[0].split() == ["The", "door", "shall", "greet", "<name>", "in", "red."]


def test_openfasttrace_items(read):
    found = read(
        "# Door\n## Security\n`feat~security~1`\n\nThe door is safe.\n\nNeeds: req\n\n"
        "## Locking\n`req~door.lock~2`\nStatus: draft\n\nThe door locks:\n\n* at night\n\n"
        "Rationale:\n\nThieves.\n\nMany of them.\n\nCovers:\n\n* [feat~security~1](#security)\n\n"
        "Depends:\n* `req~power~1`\n\nTags: a, b\n\n"
        "## Lock test\n`utest~lock~1`\n\nTry the handle.\n\nCovers:\n* req~door.lock~2\n"
    )
    lock = found.items["req~door.lock~2"]
    assert [lock.text(name) for name in ("title", "text", "rationale", "state")] == [
        "Locking",
        "The door locks:\n- at night",
        "Thieves.\nMany of them.",
        "draft",
    ]
    assert found.columns(lock.id) == {"Tags": "a, b"}
    assert found.items["utest~lock~1"].kind == "TestCase"
    assert found.links == {
        (lock.id, "refines", "feat~security~1"),
        (lock.id, "dependsOn", "req~power~1"),
        (lock.id, "verifiedBy", "utest~lock~1"),
    }


@pytest.mark.parametrize("text", ["".join(f"{'  ' * n}- a\n" for n in range(120)), ">" * 500 + "a"])
def test_deep_nesting_is_refused(read, text):
    with pytest.raises(ReqgraphError, match=r"spec\.md.*limit of 100"):
        read(text)


STARTS = ["", "", "# ", "### ", "- ", "  - ", "1. ", "2.1 ", "R-1: ", "R-2", "Note: ", "> ", "| "]
FILLERS = ["", "Glossary", "Requirements", "Doors:", "Rationale:", "a | b\n-|-", "ID: R-7", "```"]


@given(
    st.lists(st.tuples(st.sampled_from(STARTS), st.none() | st.sampled_from(FILLERS)), max_size=12),
    st.sampled_from(["spec.md", "spec.txt"]),
)
def test_no_shall_is_lost_silently(tmp_path_factory, lines, name):
    statements = {n: f"Door number {n} shall lock." for n, (_, f) in enumerate(lines) if f is None}
    path = tmp_path_factory.mktemp("spec") / name
    path.write_text("\n\n".join(s + statements.get(n, f) for n, (s, f) in enumerate(lines)) + "\n")
    found = Reading(path)
    seen = found.skipped + str([node.properties for node in found.batch.nodes])
    assert [text for text in statements.values() if text not in seen] == []
