import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reqgraph import ReqgraphError
from reqgraph.ontology.ratings import read_scale, whole
from reqgraph.project.views.risks import list_risks
from reqgraph.services.risk.columns import Rating
from reqgraph.services.risk.score import IMPACT, LIKELIHOOD, WEIGHTS, score
from reqgraph.services.risk.signs import Sign


def table(heading, *cells):
    rows = (f"R-{n},The system shall keep record {n}.,{c}\n" for n, c in enumerate(cells, 1))
    return f"id,text,{heading}\n{''.join(rows)}"


def risks(project):
    project.analyze("risk")
    return {risk.id: risk for risk in project.risks()}


@pytest.mark.both_stores
def test_a_conflict_and_dependants_raise_the_risk_and_a_rerun_writes_nothing(bank):
    assert [r.risk for r in bank.requirements()] == [None] * 3
    bank.link("R-1", "conflictsWith", "R-2")
    bank.link("R-3", "requires", "R-2")
    found = risks(bank)
    assert list(found) == ["R-2", "R-1", "R-3"]
    assert found["R-2"].causes == ["conflicts with R-1", "needed by R-3"]
    # As docs/risk.md works it out: 5 - 4 / 2^1.55 = 3.63, and 5 - 3 / 2^0.5 = 2.88.
    assert found["R-2"][3:8] == (3, pytest.approx(3.63 * 2.88 / 25, abs=0.002), "score", 4, 3)
    assert [r.risk for r in bank.requirements()] == [3, 3, 1]
    assert bank.show("R-2").risk == found["R-2"]
    assert bank._store.read(lambda graph: list_risks(graph, [found["R-1"].uri])) == [found["R-1"]]
    before = bank._store.read(lambda graph: graph.revision())
    assert risks(bank) == found
    assert bank._store.read(lambda graph: graph.revision()) == before
    query = "MATCH ({id: 'R-2'})-[h:HAS_RISK]->(k:Risk) RETURN k.level AS level, h.origin AS origin"
    assert bank.cypher(query).rows == [{"level": 3, "origin": "score"}]


def test_what_is_triggered_depends_on_its_trigger(bank):
    bank.link("R-1", "triggers", "R-2")
    assert risks(bank)["R-1"].causes == ["needed by R-2"]


def test_missing_code_counts_once_a_team_traces_and_a_proposal_is_no_code(bank):
    bank.analyze("trace")
    assert {tuple(r.causes) for r in risks(bank).values()} == {("nothing known speaks against it",)}
    bank.link("R-1", "implementedBy", "auth.PasswordSignIn")
    assert [k for k, r in risks(bank).items() if "no code is linked to it" in r.causes] == [
        "R-2",
        "R-3",
    ]


def test_proposals_are_named_as_such_and_can_be_left_out(demo, write):
    guess = next(
        k for k in demo.links(relation="conflictsWith", status="proposed") if k.source == "ACC-5"
    )
    found = risks(demo)
    assert f"proposed, not approved: conflicts with {guess.target}" in found["ACC-5"].causes
    causes = [cause for risk in found.values() for cause in risk.causes]
    assert any(cause.startswith("proposed, not approved: bugs reported") for cause in causes)
    assert any(cause.startswith('wording: vague "useful"') for cause in found["BUD-5"].causes)
    assert len({risk.level for risk in found.values()}) >= 3
    write(".reqgraph/settings.toml", "[risk]\nproposals = 0\n")
    facts = risks(demo)
    assert not [c for risk in facts.values() for c in risk.causes if "proposed" in c or "bugs" in c]
    demo.approve(guess.id)
    assert risks(demo)["ACC-5"].score > found["ACC-5"].score > facts["ACC-5"].score


def test_rewording_is_churn_and_withdraws_the_old_risk_but_a_new_key_is_not(project, write):
    text = table("Area", "a", "b", "c")
    project.import_(write("r.csv", text))
    project.analyze("risk")
    for new in ("file 1", "entry 1"):
        project.import_(
            write("r.csv", text.replace("record 1", new).replace("record 2", "RECORD 2"))
        )
    assert [r.risk for r in project.requirements()] == [None, 1, 1]
    found = risks(project)
    assert [found[key].causes[0] for key in ("R-1", "R-2")] == [
        "reworded 2 times",
        "nothing known speaks against it",
    ]
    project.retire("r.csv")
    assert project.risks() == []


def test_the_teams_ratings_set_the_axes_and_weights_and_columns_can_be_changed(project, write):
    cells = ("90%,Catastrophic,", "10%,Negligible,", "ask Ann,,Very high")
    project.import_(write("r.csv", table("Probability,Impact,Pain", *cells)))
    found = risks(project)
    assert [(r.level, r.likelihood, r.impact) for r in found.values()] == [
        (5, 5, 5),
        (1, 1, 2),
        (1, 1, 1),
    ]
    assert found["R-1"].causes == ["Probability is 90%", "Impact is Catastrophic"]
    assert (
        "Cells of 'Probability' not understood, as 'ask Ann': 1" in project.analyze("risk")[0].notes
    )
    write(".reqgraph/settings.toml", "[risk]\nprobability = 0\nimpact_column = 'Pain'\n")
    assert risks(project)["R-3"][6:] == (1, 5, ["Pain is Very high"])
    assert risks(project)["R-1"].level == 1
    write(".reqgraph/settings.toml", "[risk]\nconflict = 2\n")
    with pytest.raises(ReqgraphError, match="Did you mean conflicts"):
        project.analyze("risk")


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Duration", ["2 weeks", "6 days", "12h"]),
        ("Size", ["L", "M", "S"]),
        ("Cost", ["H", "M", "L"]),
    ],
)
def test_the_largest_estimate_has_the_highest_impact(project, write, heading, cells):
    project.import_(write("r.csv", table(heading, *cells)))
    assert {key: r.impact for key, r in risks(project).items()} == {"R-1": 3, "R-2": 2, "R-3": 2}


def test_a_level_in_the_requirements_table_wins(project, write):
    project.import_(write("r.csv", table("Risk,Probability", "1 - High,5%", "3 - Low,99%", ",99%")))
    found = risks(project)
    assert {k: (r.level, r.origin) for k, r in found.items()} == {
        "R-1": (4, "file"),
        "R-2": (2, "file"),
        "R-3": (3, "score"),
    }
    assert found["R-1"].causes == ["Risk is 1 - High in r.csv"]


@pytest.mark.parametrize(
    ("heading", "levels"),
    [
        ("Probability", {"0": 1, "0,2": 1, ".5": 3, "0.81": 5, "1": 5}),
        ("Probability", {"20": 1, "21": 2, "25": 2}),
        ("Probability (%)", {"3": 1, "5": 1}),
        ("Likelihood", {"Rare": 1, "4 - Likely": 4, "almost certain": 5, "2": 2, "9/10": 5}),
        ("Impact (1-3)", {"1": 1, "2": 3, "3": 5}),
        ("Impact", {"1": 1, "10": 5}),
        ("Risk score", {"2": 1, "6": 2, "12": 3, "16": 4, "20": 5}),
        ("Risk", {"High risk": 4, "LOW": 2, "2h": None, "150%": None, "9" * 400: None}),
    ],
)
def test_ratings_are_read_as_teams_write_them(heading, levels):
    values = read_scale(heading, levels).values
    assert {text: whole(values[text]) if text in values else None for text in levels} == levels


signs = st.builds(
    Sign, st.just("u"), st.sampled_from([*LIKELIHOOD, *IMPACT]), st.floats(0, 20), st.just("why")
)
ratings = st.dictionaries(
    st.sampled_from(["probability", "impact"]), st.builds(Rating, st.floats(1, 5), st.just("cell"))
)


@given(
    ratings,
    st.lists(signs),
    signs,
    st.fixed_dictionaries(dict.fromkeys(WEIGHTS, st.floats(0, 1e6))),
)
def test_one_more_cause_never_lowers_a_risk(rated, known, more, weights):
    before, after = score(rated, known, weights), score(rated, [*known, more], weights)
    assert 1 <= before.level <= after.level <= 5
    assert 0 < before.score <= after.score <= 1 and math.isfinite(after.score)


def test_the_commands_show_the_risk_as_a_score(demo, run):
    assert "conflicts with NFR-7" in run("list", "risks").stdout.splitlines()[1]
    assert "risk: 4 of 5 (a score of" in run("show", "AUTH-6").stdout
    assert "risk" in run("list", "requirements").stdout.splitlines()[0]
