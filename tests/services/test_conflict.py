import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reqgraph.services.conflict import items
from reqgraph.services.conflict.clashes import clash
from reqgraph.services.conflict.demands import demands

with (Path(__file__).parents[1] / "conflict_pairs.csv").open(encoding="utf-8") as file:
    PAIRS = list(csv.DictReader(file))
TEXTS = [row[end] for row in PAIRS for end in ("first", "second")]
SHORT, LONG = "The hatch shall close within 300 ms.", "The hatch shall close in at least 2 seconds."


@pytest.fixture
def analyse(project, write):
    """Import texts, or rows of the given columns, as R-0, R-1 and so on."""

    def analyse(*rows, columns=("text",)):
        table = io.StringIO()
        cells = ([row] if isinstance(row, str) else row for row in rows)
        numbered = ((f"R-{n}", *row) for n, row in enumerate(cells))
        csv.writer(table).writerows([("id", *columns), *numbered])
        project.import_(write("reqs.csv", table.getvalue()))
        return proposals(project)

    return analyse


def proposals(project):
    project.analyze("conflict")
    return [
        k for k in project.links(status="proposed") if k.relation in ("conflictsWith", "similarTo")
    ]


def ends(links):
    return {(link.relation, *sorted((link.source, link.target))) for link in links}


def rule_for(first, second):
    found = clash(demands(first)[0], demands(second)[0])
    return found and found.rule


def test_the_demo_shows_its_planted_cases_but_not_the_declared_one(demo):
    assert ends(proposals(demo)) == {
        ("conflictsWith", "ACC-5", "NFR-5"),
        ("similarTo", "CARD-7", "NOTE-1"),
    }


@pytest.mark.both_stores
def test_a_conflict_quotes_both_sides_in_one_unit(analyse):
    [link] = analyse(SHORT, LONG)
    assert link.relation == "conflictsWith"
    assert link.evidence == (
        'ranges do not meet: R-0 has "within 300 ms" (at most 0.3 s); '
        'R-1 has "at least 2 seconds" (at least 2 s)'
    )


def test_a_conflict_is_found_in_a_later_sentence_and_goes_once_it_is_fixed(analyse):
    first = f"The cabin shall have a lamp. {SHORT}"
    assert ends(analyse(first, LONG)) == {("conflictsWith", "R-0", "R-1")}
    fixed = analyse(first, "The hatch shall close in at least 0.1 seconds.")
    assert "conflictsWith" not in {link.relation for link in fixed}


def test_a_duplicate_shows_the_words_that_differ(analyse):
    [link] = analyse("The till shall display the total.", "The till must show the total.")
    assert link.evidence == 'same meaning: R-0 has "shall display"; R-1 has "must show"'


@pytest.mark.parametrize(
    "texts",
    [
        ("When the belt jams, the mill shall ring.", "When the belt ends, the mill shall ring."),
        ("As a clerk, I want to print a label.", "As a guard, I want to print a label."),
        ("The mill shall weigh the grain.", "The mill shall weigh the flour."),
        ("The miller may start the belt.", "The miller may stop the belt."),
        (
            "The mill shall move grain from bin to silo.",
            "The mill shall move grain from silo to bin.",
        ),
        ("Das Tor muss sich öffnen.", "门必须打开"),
        ("???", "!!!"),
        ("The mill shall ring.",),
    ],
)
def test_different_requirements_are_left_alone(analyse, texts):
    assert analyse(*texts) == []


def test_a_template_raises_nothing(analyse):
    parts = ("pump", "fan", "valve", "heater", "lamp", "motor")
    form = "Upon receipt of a command, the unit shall {} the {} and report the result."
    assert analyse(*(form.format(v, p) for p in parts for v in ("enable", "disable", "test"))) == []


def test_copies_get_one_proposal_each(analyse):
    relations = [link.relation for link in analyse(*[SHORT] * 30, *[LONG] * 30)]
    assert (relations.count("similarTo"), relations.count("conflictsWith")) == (58, 59)


def test_a_short_title_is_a_duplicate_only_under_the_same_parent(analyse):
    rows = [("Checkout", ""), ("Search", ""), *(("Write tests", f"R-{n}") for n in (0, 1, 1))]
    assert ends(analyse(*rows, columns=("text", "parent"))) == {("similarTo", "R-3", "R-4")}


def test_titles_that_name_different_components_keep_their_texts_apart(analyse):
    rows = [("Cabin: hatch", SHORT), ("Hold: hatch", LONG), ("Galley: hatch", SHORT)]
    assert analyse(*rows, columns=("title", "text")) == []


@pytest.mark.parametrize("relation", ["conflictsWith", "similarTo", "refines", "isPartOf"])
def test_a_pair_that_people_linked_needs_no_similar_to(analyse, project, relation):
    assert analyse("The till shall display the total.", "The till must show the total.")
    project.link("R-1", relation, "R-0")
    assert proposals(project) == []


@pytest.mark.parametrize(("decision", "sign"), [("approve", 1), ("reject", -1)])
def test_a_decision_moves_the_scores_of_its_rule_alone(analyse, project, decision, sign):
    kiln = ("The kiln shall weigh under 2 kg.", "The kiln shall weigh over 3 kg.")
    bell = ("The bell shall ring.", "The bell shall not ring.")
    before = {link.source: link for link in analyse(SHORT, LONG, *kiln, *bell)}
    getattr(project, decision)(before["R-0"].id)
    after = {link.source: link.score for link in proposals(project)}
    assert after.keys() == {"R-2", "R-4"}
    assert sign * (after["R-2"] - before["R-2"].score) > 0
    assert after["R-4"] == before["R-4"].score


def test_requirements_from_one_review_are_always_compared(analyse, project, write, monkeypatch):
    monkeypatch.setattr(items, "NEIGHBOURS", 1)
    assert analyse(SHORT, "The hatch door shall close in at least 2 seconds.") == []
    project.import_(write("reviews.csv", "reviewId,content,score\nV-1,The hatch is slow,2\n"))
    for key in ("R-0", "R-1"):
        project.link(key, "derivedFrom", "V-1")
    assert ends(proposals(project)) == {("conflictsWith", "R-0", "R-1")}


def test_the_labelled_pairs_as_one_project(analyse):
    links = analyse(*TEXTS)
    likely = ends(link for link in links if link.score > 0.5)
    for label, relation in (("conflict", "conflictsWith"), ("duplicate", "similarTo")):
        places = [2 * n for n, row in enumerate(PAIRS) if row["label"] == label]
        gold = {(relation, *sorted((f"R-{n}", f"R-{n + 1}"))) for n in places}
        found = {link for link in likely if link[0] == relation}
        assert len(found & gold) >= 0.9 * max(len(gold), len(found))


def test_the_order_of_a_pair_does_not_matter():
    for row in PAIRS:
        assert rule_for(row["first"], row["second"]) == rule_for(row["second"], row["first"])


@given(st.sampled_from(TEXTS) | st.text())
def test_nothing_conflicts_with_itself(text):
    assert not rule_for(text, text)


SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600}
SPANS = st.tuples(st.integers(1, 120), st.sampled_from(list(SECONDS)))


@given(SPANS, SPANS)
def test_bounds_conflict_exactly_when_no_value_meets_both(most, least):
    form = "The rinse shall last {} {} {}."
    found = rule_for(form.format("at most", *most), form.format("at least", *least))
    assert bool(found) == (most[0] * SECONDS[most[1]] < least[0] * SECONDS[least[1]])


@pytest.mark.parametrize(
    ("bound", "clashes"),
    [
        ("be less than", True),
        ("be at most", False),
        ("not exceed", False),
        ("be no larger than", False),
    ],
)
def test_a_strict_bound_excludes_its_own_value(bound, clashes):
    found = rule_for(f"The gap shall {bound} 1 cm.", "The gap shall be at least 10 mm.")
    assert bool(found) == clashes


def test_faster_is_more_speed_but_less_time():
    assert rule_for("The cart shall go faster than 9 m/s.", "The cart shall go at most 2 m/s.")
    assert not rule_for("The cart shall stop faster than 9 s.", "The cart shall stop within 2 s.")


@pytest.mark.parametrize(
    ("first", "second", "clashes"),
    [
        ("The app shall store the PIN.", "Under no circumstances shall the app store the PIN.", 1),
        ("At no time shall passwords be logged.", "Passwords shall be logged.", 1),
        ("On motion, it shall turn on the lamp.", "On motion, it shall turn the lamp off.", 1),
        ("No user may edit a closed ticket.", "Agents may edit a closed ticket.", 1),
        ("No user may read the key.", "The system shall read the key.", 0),
        ("Users shall not delete logs.", "The system shall delete logs.", 0),
        ("The maximum load shall be 4 kg.", "The minimum load shall be 12 lb.", 1),
        ("The maximum load shall be 4 kg.", "The minimum load shall be 2 lb.", 0),
        ("The noise shall stay under 40 dB.", "The noise must be 55 dB or more.", 1),
        ("The pressure shall be below 2 bar.", "The pressure shall be above 100 psi.", 1),
        ("The fan shall run at 110 V.", "The fan shall also run at 230 V.", 0),
        (
            "The tool shall add files to be scanned.",
            "The tool shall delete files to be scanned.",
            0,
        ),
    ],
)
def test_less_usual_wordings(first, second, clashes):
    assert bool(rule_for(first, second)) == clashes


def test_a_story_is_quoted_by_its_wish(analyse):
    form = (
        "As a guard, I want the gate to be {} at night so that we can all sleep until the morning."
    )
    [link] = analyse(form.format("locked"), form.format("unlocked"))
    assert "be locked" in link.evidence and "be unlocked" in link.evidence


def test_a_ban_is_no_duplicate_of_a_duty(analyse):
    assert not analyse("The safe shall not store keys in plain text.", "The safe shall store keys.")


def test_a_repeated_key_is_named_with_its_source(project, write):
    for name in ("a", "b"):
        project.import_(write(f"{name}.csv", f"id,text\n1,{SHORT}"), source=name)
    assert "1 (a) and 1 (b)" in proposals(project)[0].evidence


PERIODS = {
    "hourly": 1,
    "every 60 minutes": 1,
    "every 6 hours": 6,
    "4 times a day": 6,
    "twice daily": 12,
    "once a day": 24,
    "once every 7 days": 168,
    "each week": 168,
}


@pytest.mark.parametrize("first", PERIODS)
def test_frequencies_conflict_exactly_when_no_period_meets_both(first):
    form = "The vault shall copy the ledger {}."
    for second, hours in PERIODS.items():
        for bound, clashes in (
            ("", PERIODS[first] != hours),
            ("at least ", PERIODS[first] > hours),
            ("no more than ", PERIODS[first] < hours),
        ):
            found = rule_for(form.format(first), form.format(bound + second))
            assert bool(found) == clashes, bound + second


def test_a_monthly_statement_is_a_thing_and_no_frequency():
    assert not rule_for(*(f"It shall send a {w} statement." for w in ("monthly", "weekly")))


@pytest.mark.parametrize(
    ("first", "second", "shown"),
    [
        ("for at least 2 weeks", "for at most 3 days", '"at least 2 weeks" (at least 14 days)'),
        ("once a week", "every 6 hours", '"once a week" (every 168 hours)'),
        ("in at least 2 GB", "in at most 500 MB", '"at least 2 GB" (at least 2,000 MB)'),
    ],
)
def test_evidence_has_a_unit_that_people_use(analyse, first, second, shown):
    [link] = analyse(*(f"The vault shall store the ledger {words}." for words in (first, second)))
    assert shown in link.evidence


def test_what_one_says_more_is_quoted_as_a_phrase(analyse):
    [link] = analyse(
        "The ward shall print the list of drugs for the night.",
        "The ward shall print a list of drugs for the night with dose and route.",
    )
    assert link.evidence == 'one says more: R-0 has nothing more; R-1 has "dose and route"'


def test_a_heading_in_the_text_is_its_title(analyse):
    form = "{0} reports\nUpon receipt of a command, the unit shall {0} the reports."
    assert analyse(form.format("Enable"), form.format("Disable")) == []


def test_a_key_on_a_line_of_its_own_is_no_heading(analyse):
    [link] = analyse(
        "K-1:\nThe till shall display the total.", "K-2\nThe till must show the total."
    )
    assert link.evidence.startswith("same meaning")


def test_one_story_for_two_roles_is_no_duplicate(analyse):
    form = "As a {}, I want to print a label for each parcel so that the driver finds the door."
    assert analyse(form.format("clerk"), form.format("guard")) == []


@pytest.mark.parametrize(("one", "other"), [("and", "or"), ("with", "without")])
def test_a_small_word_can_turn_the_meaning(analyse, one, other):
    form = "The gate shall admit a visitor {} an escort."
    assert analyse(form.format(one), form.format(other)) == []
