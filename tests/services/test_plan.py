import json
from itertools import product

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reqgraph import Project, ReqgraphError
from reqgraph.services.plan import network, packing


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(packing, "EFFORT", 10_000)


def load(project, rows, links=(), headings="priority,estimate"):
    """A row is a key and its cells; a link is three words."""
    folder = project.folder.parent
    lines = [row.replace(",", f",The system shall do job {n}.,", 1) for n, row in enumerate(rows)]
    (folder / "reqs.csv").write_text("\n".join([f"id,text,{headings}", *lines]))
    project.import_(folder / "reqs.csv")
    if links:
        stated = [link.replace(" ", ",") for link in links]
        (folder / "links.csv").write_text("\n".join(["source,relation,target", *stated]))
        project.import_(folder / "links.csv")
    return project


def by_id(plan, field="release"):
    return {p.id: getattr(p, field) for p in plan.placements}


@pytest.mark.both_stores
def test_a_cheap_prerequisite_goes_first_for_what_it_frees(project):
    rows = ["A,Should,2", "B,Could,2", "C,Must,2", "D,Should,"]
    plan = load(project, rows, ["C requires B"]).plan(4)
    assert by_id(plan) == {"B": 1, "C": 1, "A": 2, "D": 2}
    assert [release[:4] for release in plan.releases] == [(1, 4, 17, 2), (2, 3, 8, 2)]
    reasons = by_id(plan, "reason")
    assert reasons["B"] == "Value 1 (Could) for cost 2. Clears the way for C."
    assert "Needs B (release 1)" in reasons["C"]
    assert "cost 1 (no estimate). Release 1 has no room" in reasons["D"]
    assert [(b.id, b.waiting) for b in plan.bottlenecks] == [("B", 1)]


def test_it_is_compared_with_priority_order(project):
    load(project, ["A,Highest,4", "B,High,1", "C,High,1", "D,High,2"])
    assert project.plan(4).comparison == ((24, 40, 1.4, 2), (16, 40, 1.6, 2))
    assert by_id(project.plan(4, by_priority_alone=True)) == {"A": 1, "B": 2, "C": 2, "D": 2}
    assert by_id(project.plan(4, releases=1), "outcome")["A"] == "later"


def test_the_best_yield_gives_way_to_a_fuller_release(project):
    load(project, ["A,8,6", "B,6,5", "C,6,5"])
    assert by_id(project.plan(10, numbers="scores")) == {"B": 1, "C": 1, "A": 2}


def test_a_cycle_ships_whole_or_is_reported(project):
    links = ["A requires B", "B calls A", "C dependsOn A"]
    load(project, ["A,Must,2", "B,Could,2", "C,Must,1", "D,Must,3"], links)
    assert project.plan(5).cycles == [(["A", "B"], 4, 1)]
    tight = project.plan(3)
    assert tight.cycles == [(["A", "B"], 4, None)]
    assert list(by_id(tight, "outcome").values()) == ["planned", *["too large"] * 2, "blocked"]
    assert "cycle with B costs 4, and a release holds 3" in by_id(tight, "reason")["A"]
    assert by_id(project.plan(3, stretch=True), "flags")["A"] == ["over capacity"]


def test_a_refinement_waits_unless_that_makes_a_cycle(project, write):
    rows = ["A,Could,1", "B,Must,1", "C,Could,1", "D,Could,1"]
    plan = load(project, rows, ["B refines A", "D refines C", "C requires D"]).plan(1)
    assert (by_id(plan), plan.cycles) == ({"A": 1, "B": 2, "D": 3, "C": 4}, [])
    write(".reqgraph/settings.toml", "[plan]\nrefinements = false")
    assert by_id(project.plan(1))["B"] == 1


def test_of_two_in_conflict_the_one_that_more_rests_on_stays(project):
    rows = ["A,Should,1", "B,Could,1", "C,Must,1", "D,Could,1"]
    load(project, rows, ["A conflictsWith B", "C requires B", "D requires A"])
    outcomes = by_id(project.plan(9), "outcome")
    assert outcomes == {"A": "conflict", "B": "planned", "C": "planned", "D": "blocked"}
    both = project.plan(9, allow_conflicts=True)
    assert sorted(both.conflicts[0].planned) == ["A", "B"]
    assert by_id(both, "flags")["A"] == ["conflicts with B"]


def test_what_is_done_or_refused_takes_no_room(project):
    rows = ["A,Must,Done,", "B,Won’t have,,", "C,Must,Closed,Won't Do"]
    rows += [f"{key},Must,To Do," for key in "DEF"]
    links = ["D requires A", "E requires B", "F conflictsWith A"]
    plan = load(project, rows, links, "priority,status,resolution").plan(1)
    assert [outcome for _, outcome in sorted(by_id(plan, "outcome").items())] == [
        *("done", "dropped", "dropped", "planned", "blocked", "conflict")
    ]
    assert by_id(plan, "reason")["E"] == "It needs B, which is marked Won’t have."


@pytest.mark.parametrize(
    "falling",
    [
        ("Must have", "should", "COULD (phase 2)"),
        ("M", "S", "C"),
        ("H", "M", "L"),
        ("Highest", "High", "Medium", "Low", "Lowest"),
        ("Blocker", "Critical", "Major", "Minor", "Trivial"),
        ("P0", "P1", "p2", "Prio 3"),
        ("1 - High", "2 - Medium", "3 - Low"),
        ("1", "2", "10", "200"),
    ],
)
def test_priorities_as_teams_write_them(project, falling):
    plan = load(project, [f"R{n},{word},1" for n, word in reversed(list(enumerate(falling)))]).plan(
        1
    )
    assert [p.priority for p in plan.placements] == list(falling)
    assert len({p.value for p in plan.placements}) == len(falling)
    assert any("--numbers scores" in note for note in plan.notes) == (falling[0] == "1")


def test_a_team_names_its_own_words(project, write):
    load(project, ["A,Silver,Live,1", "B,Silver,,1", "C,Gold,,2"], (), "priority,status,Beans")
    assert "Unknown priorities count as Medium: Silver, Gold" in project.plan(2).notes[0]
    settings = '[plan]\npriorities = ["gold", "silver"]\ndone = ["live"]\nestimate = "beans"'
    write(".reqgraph/settings.toml", settings)
    assert by_id(project.plan(2)) == {"C": 1, "B": 2, "A": None}


@pytest.mark.parametrize(
    ("heading", "written", "costs", "note"),
    [
        ("Custom field (Story Points)", ['"0,5"', "3 pts", "0"], [0.5, 3, 0], "Story Points"),
        ("Effort", ["2d", "3d", "4h", "1w"], [2, 3, 0.5, 5], "in d"),
        ("Original Estimate", ["28800", "1d 2h"], [8, 10], "in h"),
        ("Size", ["S", "XL"], [2, 8], "The sizes"),
        ("Estimate", ["3-5", "-2"], [1, 1], "no number cost 1: R0 (3-5), R1 (-2)"),
        ("Cost", ["1.200"], [1.2], "decimal point, not as thousands: 1.200"),
        ("Estimate", ["3", "2 days"], [3, 2], "different units"),
    ],
)
def test_estimates_as_teams_write_them(project, heading, written, costs, note):
    plan = load(project, [f"R{n},{cell}" for n, cell in enumerate(written)], (), heading).plan(99)
    assert [p.cost for p in plan.placements] == costs
    assert note in " ".join(plan.notes)


def test_fractions_fill_a_release_exactly(project):
    assert by_id(load(project, ["A,Must,0.1", "B,Must,0.2"]).plan(0.3)) == {"A": 1, "B": 1}


def test_a_proposal_is_flagged_but_binds_only_when_approved_or_asked(demo):
    before = demo.plan(40)
    assert by_id(before, "flags")["ACC-5"][0] == "may conflict with NFR-5 (proposed)"
    assert by_id(before)["ACC-5"] and by_id(before)["NFR-5"]
    assert not any(by_id(before, "reviews").values())
    assert None in [by_id(demo.plan(40, proposed=True))[key] for key in ("ACC-5", "NFR-5")]
    for review in ("V-007", "V-036", "V-051"):
        demo.link("PAY-8", "derivedFrom", review)
    assert (by_id(before, "value")["PAY-8"], by_id(demo.plan(40), "value")["PAY-8"]) == (4, 6)


def test_bad_requests_are_refused(bank, write):
    for capacity in (0, -1, float("nan"), float("inf")):
        with pytest.raises(ReqgraphError, match="--capacity"):
            bank.plan(capacity)
    with pytest.raises(ReqgraphError, match="has a column Beans"):
        bank.plan(1, estimate="Beans")
    for line in ("priorities = [1]", 'numbers = "up"', "review_weight = 1e308"):
        write(".reqgraph/settings.toml", f"[plan]\n{line}")
        with pytest.raises(ReqgraphError, match=line.split()[0]):
            bank.plan(1)


def test_the_command_lists_every_requirement(bank, run):
    done = run("plan", "--capacity", 2, "--json")
    assert "at a cost of 1: 3." in done.stderr
    listed = json.loads(done.stdout)
    assert [(p["id"], p["release"]) for p in listed] == [("R-1", 1), ("R-2", 1), ("R-3", 2)]
    assert len(json.loads(run("plan", "--capacity", 2, "--full").stdout)["releases"]) == 2
    assert "Without a release: too large 3." in run("plan", "--capacity", 0.5).stdout


PAIRS = st.tuples(st.integers(0, 7), st.integers(0, 7)).filter(lambda pair: pair[0] != pair[1])
ITEMS = st.tuples(st.sampled_from(["Must", "Should", "Could"]), st.integers(0, 5))


@given(
    st.lists(ITEMS, min_size=8, max_size=8),
    st.sets(PAIRS, max_size=10),
    st.sets(PAIRS, max_size=3),
    st.integers(3, 12),
)
def test_no_plan_breaks_a_rule(tmp_path_factory, items, needs, conflicts, capacity):
    links = [f"R{a} requires R{b}" for a, b in sorted(needs)]
    links += [f"R{a} conflictsWith R{b}" for a, b in sorted(conflicts)]
    rows = [f"R{n},{priority},{cost}" for n, (priority, cost) in enumerate(items)]
    plan = load(Project(tmp_path_factory.mktemp("plan") / "p"), rows, links).plan(capacity)
    at = {int(p.id[1:]): p.release for p in plan.placements}
    assert len(plan.placements) == len(at) == 8
    assert all(not at[a] or (at[b] and at[b] <= at[a]) for a, b in needs)
    assert not any(at[a] and at[b] for a, b in conflicts)
    for release in plan.releases:
        assert release.cost == sum(items[n][1] for n in at if at[n] == release.number) <= capacity
    graph = nx.DiGraph(list(needs))
    graph.add_nodes_from(at)
    bundles = list(nx.strongly_connected_components(graph))
    assert sorted(c.ids for c in plan.cycles) == sorted(
        sorted(f"R{n}" for n in bundle) for bundle in bundles if len(bundle) > 1
    )
    for bundle in (bundle for bundle in bundles if not at[min(bundle)]):  # it had to stay out
        present = bundle | {n for n in at if at[n]}
        assert (
            sum(items[n][1] for n in bundle) > capacity
            or any(a in bundle and b not in present for a, b in needs)
            or any({a, b} <= present for a, b in conflicts)
        )
    assert plan.comparison.plan.mean_release <= plan.comparison.priority_order.mean_release


@given(st.sets(PAIRS, max_size=12))
def test_what_waits_is_counted_across_blocks(needs):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(network, "BLOCK", 3)
        found = network.network_of(range(8), needs, [])
        counts = network.waiting_counts(found)
    graph = nx.DiGraph(list(needs))
    graph.add_nodes_from(range(8))
    assert counts == [len(nx.ancestors(graph, ns[0]) - set(ns)) for ns in found.members]


@given(
    st.lists(st.tuples(st.integers(1, 4), st.integers(1, 16)), min_size=4, max_size=4), st.data()
)
def test_four_jobs_are_planned_as_well_as_they_can_be(items, data):
    costs, values = zip(*items, strict=True)
    needs = [sorted(data.draw(st.sets(st.integers(0, n - 1)))) if n else [] for n in range(4)]
    best = min(
        sum(value * release for value, release in zip(values, at, strict=True))
        for at in product(range(1, 5), repeat=4)
        if all(at[need] <= at[n] for n in range(4) for need in needs[n])
        and all(sum(costs[n] for n in range(4) if at[n] == release) <= 5 for release in at)
    )
    found = packing.by_value(packing.Jobs(costs, values, needs, 5), [1, 2, 3, 4], 9)
    assert sum(value * release for value, release in zip(values, found, strict=True)) == best
