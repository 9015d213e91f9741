import random

import numpy as np
import pytest

from reqgraph import ReqgraphError
from reqgraph.kg.stores import open_store
from reqgraph.ontology.batch import Node
from reqgraph.services.depend.context import Context
from reqgraph.services.depend.dependencies import pair_chances
from reqgraph.services.service import Options

SHOP = {
    "S-1": "The system shall let a buyer create a wish list.",
    "S-2": "The system shall let a buyer share a wish list by e-mail.",
    "S-3": "The system shall let a clerk cancel an order.",
    "S-4": "When an order is cancelled, the system shall refund the payment.",
    "S-5": "The system shall verify a postcode.",
    "S-6": "The system shall accept an address by verifying its postcode.",
    "S-7": "The system shall print a label, which requires S-9.",
    "S-8": "The system shall show the price in euros.",
    "S-9": "The system shall weigh each parcel.",
    "S-10": "The system shall show the price in dollars.",
}
HIGH = {
    "H-1": "Drivers shall be able to pay for parking without cash.",
    "H-2": "The garage shall guide drivers to a free space.",
    "H-3": "The garage shall be safe in a fire.",
}
LOW = {
    "L-1": "The exit terminal shall accept card payments for parking.",
    "L-2": "The app shall let a driver pay the parking fee.",
    "L-3": "A sign on each level shall show the number of free spaces.",
    "L-4": "A green lamp shall guide drivers to each free space.",
    "L-5": "When smoke or fire is detected, all barriers shall open.",
}


def table(texts):
    return "id,text\n" + "\n".join(f'{key},"{text}"' for key, text in texts.items())


def proposed(project):
    return {link[1:4]: link for link in project.links(status="proposed")}


@pytest.fixture
def shop(project, write):
    project.import_(write("r.csv", table(SHOP)))
    project.analyze("depend")
    return project


@pytest.mark.both_stores
def test_each_kind_of_cue_gives_its_relation_and_direction(shop):
    found = proposed(shop)
    assert found.keys() == {
        ("S-2", "requires", "S-1"),
        ("S-3", "triggers", "S-4"),
        ("S-6", "calls", "S-5"),
        ("S-7", "requires", "S-9"),
    }
    assert "When an order is cancelled" in found["S-3", "triggers", "S-4"].evidence
    assert "which requires S-9" in found["S-7", "requires", "S-9"].evidence
    assert shop.analyze("depend")[0][2:5] == (4, 0, 0)


def test_a_pair_that_is_refused_or_linked_otherwise_is_not_proposed(shop):
    shop.reject(proposed(shop)["S-2", "requires", "S-1"].id)
    shop.link("S-4", "refines", "S-3")
    shop.analyze("depend")
    assert {source for source, _, _ in proposed(shop)} == {"S-6", "S-7"}


def test_words_alone_serve_when_the_encoder_is_missing(project, write, tmp_path, monkeypatch):
    monkeypatch.setenv("REQGRAPH_ENCODER", str(tmp_path / "none"))
    project.import_(write("r.csv", table(SHOP)))
    (analysis,) = project.analyze("depend")
    assert "Only words were compared" in analysis.notes[0]
    assert ("S-7", "requires", "S-9") in proposed(project)


def test_a_common_prerequisite_is_learnt_from_declared_links(project, write):
    draw = random.Random(0)
    verbs = ["view", "print", "sort", "rate", "hide"]
    things = ["maps", "fares", "tickets", "stops", "routes", "news", "trips", "zones"]
    stories = {"U0": "As a rider, I want to log in."} | {
        f"U{n}": f"As a rider, I want to {verb} {thing}."
        for n, (verb, thing) in enumerate(
            draw.sample([(v, t) for v in verbs for t in things], 40), 1
        )
    }
    links = "".join(f"U{n},requires,U0\n" for n in range(1, 41, 3))
    project.import_(
        write("r.csv", table(stories)), write("l.csv", "source,relation,target\n" + links)
    )
    project.analyze("depend")
    found = proposed(project)
    learnt = [link for key, link in found.items() if key[1:] == ("requires", "U0")]
    assert len(learnt) >= 22 and len(found) - len(learnt) <= 3
    assert "as do 13 others" in learnt[0].evidence


def test_an_epic_requires_the_work_that_is_like_it(encoder, project, write):
    titles = ["[Epic] Offline maps", "Download map tiles for offline use", "Delete offline maps"]
    titles += ["Fix typo on login page", "Upgrade the build server", "Dark theme for settings"]
    project.import_(write("r.csv", table({f"T-{n}": title for n, title in enumerate(titles)})))
    project.analyze("depend")
    assert {key for key in proposed(project) if key[0] == "T-0"} == {
        ("T-0", "requires", "T-1"),
        ("T-0", "requires", "T-2"),
    }


@pytest.mark.parametrize(
    "texts", [["One."], ["...", "???"], ["Same.", "Same."], ["a " * 400_000] * 3], ids=len
)
def test_tiny_and_odd_projects_are_analysed(project, write, texts):
    project.import_(write("h.csv", table({f"H-{n}": text for n, text in enumerate(texts)})))
    project.import_(write("l.csv", table({"L-1": texts[0]})), refines="h.csv")
    assert [done.service for done in project.analyze("refine", "depend")] == ["refine", "depend"]
    assert all(0 < link.score < 1 and link.evidence for link in proposed(project).values())


def test_features_and_reviews_are_context(project, write):
    ontology = """@prefix : <urn:x#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
        :Shop a skos:Concept . :Pay a skos:Concept ; skos:broader :Shop .
        :Card a skos:Concept ; skos:broader :Pay . :Cash a skos:Concept ; skos:broader :Pay ."""
    links = "S-1,refersTo,Card\nS-2,refersTo,Cash\nS-3,refersTo,Card\n"
    links += "S-1,derivedFrom,v\nS-4,derivedFrom,v"
    project.import_(
        write("r.csv", table(SHOP)),
        write("o.ttl", ontology),
        write("v.csv", "reviewId,content\nv,Both please"),
        write("l.csv", "source,relation,target\n" + links),
    )

    def features(graph):
        context = Context(graph, [graph.nodes(ids=[f"S-{n}"])[0] for n in range(1, 5)])
        pairs = np.array([0, 0, 0]), np.array([1, 2, 3])
        return context.structure(*pairs) | context.places(*pairs)

    found = open_store(project.folder, None).read(features)
    assert found["path similarity"] == pytest.approx([1 / 3, 1, 0])
    assert found["depth similarity"] == pytest.approx([2 * 2 / (3 + 3), 1, 0])
    assert found["same review"].tolist() == [0, 0, 1]


def test_chances_are_given_for_any_pairs_that_are_asked():
    nodes = [Node(key, "Requirement", key, properties={"text": t}) for key, t in SHOP.items()]
    train = np.array([1, 7]), np.array([0, 9]), np.array([True, False])
    cued, unrelated = pair_chances(
        None, Options(), nodes, *train, np.array([6, 0]), np.array([8, 8])
    )
    assert cued > 0.3 > unrelated > 0


@pytest.mark.both_stores
def test_lower_requirements_are_linked_to_the_ones_that_they_refine(encoder, project, write):
    project.import_(high := write("high.csv", table(HIGH)), source="needs")
    assert "--refines" in project.analyze("refine")[0].notes[0]
    project.import_(write("low.csv", table(LOW)), refines=str(high))
    project.import_(write("low.csv", table(LOW)))
    project.analyze("refine", "depend")
    found = {low[-1] + high[-1] for low, _, high in proposed(project)}
    assert found <= {"11", "21", "32", "42", "53"} and len(found) >= 4
    assert {relation for _, relation, _ in proposed(project)} == {"refines"}
    assert '"fire"' in proposed(project)["L-5", "refines", "H-3"].evidence
    project.import_(write("low.csv", table(LOW)), refines="")
    assert project.analyze("refine")[0].withdrawn == len(found)


def test_declared_refinements_show_which_document_is_lower(encoder, project, write):
    links = "source,relation,target\nL-1,refines,H-1\nL-3,refines,H-2\nL-5,refines,H-3\n"
    project.import_(write("h.csv", table(HIGH)), write("l.csv", table(LOW)), write("k.csv", links))
    project.analyze("refine")
    assert proposed(project).keys() == {("L-2", "refines", "H-1"), ("L-4", "refines", "H-2")}


def test_refines_needs_another_source(project, write):
    project.import_(write("high.csv", table(HIGH)))
    with pytest.raises(ReqgraphError, match=r"Did you mean high\.csv"):
        project.import_(write("low.csv", table(LOW)), refines="hihg.csv")
    with pytest.raises(ReqgraphError, match="cannot refine itself"):
        project.import_(write("high.csv", table(HIGH)), refines="high.csv")


def test_sources_cannot_refine_in_a_circle(project, write):
    high, low = write("high.csv", table(HIGH)), write("low.csv", table(LOW))
    project.import_(high)
    project.import_(low, refines="high.csv")
    with pytest.raises(ReqgraphError, match=r"low\.csv already refines high\.csv"):
        project.import_(high, refines="low.csv")
    project.import_(low, refines="")
    project.import_(high, refines="low.csv")


def test_services_run_in_their_own_order(encoder, project, write):
    project.import_(write("high.csv", table(HIGH)))
    ran = project.analyze("depend", "conflict")
    assert [analysis.service for analysis in ran] == ["conflict", "depend"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("It is required by K-1", {("K-1", "requires", "K-3")}),
        ("It is triggered by K-1", {("K-1", "triggers", "K-3")}),
        ("It is used by K-1", {("K-1", "calls", "K-3")}),
        ("Blocks K-1 and K-2", {("K-1", "requires", "K-3"), ("K-2", "requires", "K-3")}),
        ("It does not depend on K-1", set()),
        ("It conflicts with K-1", set()),
        ("It supersedes K-1", set()),
        ("It is the #7 wish, as in requirement 7 of ISO 9241", set()),
    ],
)
def test_the_words_before_a_key_give_the_direction(project, write, words, expected):
    texts = {"K-1": "The bell shall ring.", "K-2": "The fan shall turn.", "7": "It shall hum."}
    project.import_(write("r.csv", table(texts | {"K-3": f"The lamp shall glow. {words}."})))
    project.analyze("depend")
    assert proposed(project).keys() == expected


def test_a_named_key_comes_before_a_likeness(project, write):
    form = "The kiosk shall print the daily sales report for the shop{}."
    texts = {"K-1": form.format(""), "K-2": form.format(" twice, which requires K-1")}
    project.import_(write("r.csv", table(texts)))
    project.analyze("conflict", "depend")
    assert proposed(project).keys() == {("K-2", "requires", "K-1")}


def test_a_lower_requirement_refines_the_one_that_it_names(project, write):
    project.import_(write("high.csv", table(HIGH)))
    low = LOW | {"L-6": "Ducts shall be of steel, to satisfy H-3."}
    project.import_(write("low.csv", table(low)), refines="high.csv")
    project.analyze("refine")
    assert "to satisfy H-3" in proposed(project)["L-6", "refines", "H-3"].evidence


def test_a_copy_on_the_lower_level_is_proposed_once(project, write):
    project.import_(write("high.csv", table(HIGH)))
    project.import_(write("low.csv", table({"L-1": HIGH["H-2"]})), refines="high.csv")
    project.analyze("refine", "conflict", "depend")
    assert proposed(project).keys() == {("L-1", "refines", "H-2")}
    project.reject(proposed(project)["L-1", "refines", "H-2"].id)
    project.analyze("refine", "conflict", "depend")
    assert not proposed(project)


def test_a_review_with_a_crowd_of_requirements_ties_none_of_them(project, write):
    texts = {f"R-{n}": f"The app shall show page {n}." for n in range(60)}
    links = "".join(f"{key},derivedFrom,v\n" for key in texts)
    project.import_(
        write("r.csv", table(texts)),
        write("v.csv", "reviewId,content\nv,More please"),
        write("l.csv", "source,relation,target\n" + links),
    )
    project.analyze("depend")
    assert not proposed(project)


def test_an_attempt_needs_what_it_attempts_and_is_not_set_off_by_it(project, write):
    texts = {
        "S-1": "The clerk shall reserve a seat.",
        "S-2": "When a guest attempts to reserve a seat twice, the kiosk shall beep.",
    }
    project.import_(write("r.csv", table(texts)))
    project.analyze("depend")
    assert proposed(project).keys() == {("S-2", "requires", "S-1")}


def test_a_clear_match_stands_out_in_a_short_document(encoder, project, write):
    project.import_(write("high.csv", table(HIGH)))
    project.import_(write("low.csv", table(LOW)), refines="high.csv")
    project.analyze("refine")
    assert proposed(project)["L-5", "refines", "H-3"].score > 0.5


def test_a_word_that_every_requirement_has_is_no_evidence(project, write):
    high = {f"H-{n}": f"The system shall offer page {n}." for n in range(20)}
    project.import_(write("high.csv", table(high | {"H-20": "The system shall vent smoke."})))
    project.import_(write("low.csv", table({"L-1": "The system vents smoke."})), refines="high.csv")
    project.analyze("refine")
    evidence = proposed(project)["L-1", "refines", "H-20"].evidence
    assert '"smoke"' in evidence and '"system"' not in evidence
