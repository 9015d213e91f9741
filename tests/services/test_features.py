import csv
import re
from pathlib import Path

import pytest

from reqgraph import Project
from reqgraph.ontology.schema import RG

PREFIXES = f"""@prefix : <https://shop.example/#> . @prefix rg: <{RG}> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
SHOP = """:Buying a rg:Service .
:Checkout rdfs:subClassOf :Buying . :GuestCheckout rdfs:subClassOf :Checkout .
:Basket rdfs:subClassOf :Buying . :Coupons rdfs:subClassOf :Buying .
"""
REQUIREMENTS = """id,text
S-1,The shop shall show the basket.
S-2,The shop shall empty the basket after a week.
S-3,The shop shall ask for an address at checkout.
S-4,The shop shall offer a guest checkout.
S-5,The shop shall accept coupons.
S-6,The shop shall print a receipt at checkout.
"""
LISTS = """id,text,Area
W-1,The customer shall create a wish-list.,Browsing
W-2,The customer shall delete a wish-list.,Browsing
W-3,The shop shall show the size guide.,Browsing
W-4,The shop shall print the size guide.,Browsing
W-5,The shop shall translate the size guide.,Browsing
"""


@pytest.fixture
def shop(project, write):
    def shop(more=""):
        turtle = PREFIXES + SHOP + more
        project.import_(write("r.csv", REQUIREMENTS), write("shop.ttl", turtle))
        return project

    return shop


def proposed(project, relation):
    links = project.links(status="proposed", relation=relation)
    return {(link.source, link.target): link for link in links}


def queue(project):
    return {c.text: c for c in project.changes() if c.kind != "addRequirement"}


def figures(found, right):
    return len(found & right) / len(found), len(found & right) / len(right)


def test_the_demo_is_aligned_better_than_by_names_alone(demo, encoder):
    with Path(__file__).parents[1].joinpath("demo_features.csv").open() as file:
        right = {(row["source"], row["target"]) for row in csv.DictReader(file)}
    terms = demo.cypher("MATCH (f:Feature) RETURN f.id AS id, f.name AS name, f.synonyms AS more")
    texts = {r.id: f"{r.title} {r.text}".lower() for r in demo.requirements()}
    plain = {
        (key, term["id"])
        for term in terms.rows
        for name in (term["name"], *re.findall(r'"(.+?)"', term["more"] or ""))
        for key, text in texts.items()
        if name.lower().removesuffix("s") in text
    }
    links = proposed(demo, "refersTo")
    ours, theirs = figures(set(links), right), figures(plain, right)
    sure = figures({pair for pair, link in links.items() if link.score >= 0.8}, right)
    print(f"precision and recall: {ours}; from 0.8: {sure}; by names: {theirs}")
    assert ours[0] > max(0.8, theirs[0]) and ours[1] > max(0.75, theirs[1]) and sure[0] > 0.9


def test_the_most_specific_feature_wins_and_stays_away_once_rejected(shop):
    (project := shop()).analyze("features")
    links = proposed(project, "refersTo")
    assert '"guest checkout"' in links["S-4", "GuestCheckout"].evidence
    assert ("S-4", "Checkout") not in links
    project.reject(links["S-4", "GuestCheckout"].id)
    project.analyze("features")
    assert ("S-4", "GuestCheckout") not in proposed(project, "refersTo")


def test_a_rejection_lowers_the_links_like_it(shop):
    (project := shop()).analyze("features")
    before = proposed(project, "refersTo")
    project.reject(before["S-3", "Checkout"].id)
    project.analyze("features")
    assert proposed(project, "refersTo")["S-6", "Checkout"].score < before["S-6", "Checkout"].score


def test_the_demo_has_a_short_steady_queue_and_a_rejected_name_stays_away(demo, encoder):
    changes, links = queue(demo), demo.links()
    assert len(changes) <= 20 and 'Add the feature "Joint account" under "Accounts".' in changes
    demo.analyze()
    assert (queue(demo), demo.links()) == (changes, links)
    demo.reject(changes['Add the feature "Dark mode".'].id)
    demo.analyze("features")
    assert not [text for text in queue(demo) if re.search("Dark|Night", text)]


def test_another_name_of_an_approved_feature_becomes_its_synonym(demo, encoder):
    demo.approve(queue(demo)['Add the feature "Dark mode".'].id)
    demo.analyze("features")
    assert 'Add "Dark theme" as a synonym of "Dark mode".' in queue(demo)


def test_an_area_becomes_a_service_even_with_no_encoder(project, write, tmp_path, monkeypatch):
    monkeypatch.setenv("REQGRAPH_ENCODER", str(tmp_path / "none"))
    project.import_(write("r.csv", LISTS))
    (analysis,) = project.analyze("features")
    assert "Only words were compared" in analysis.notes[0]
    changes = queue(project)
    assert set(changes) == {
        'Add the service "Browsing".',
        'Add the feature "Size guide" under "Browsing".',
        'Add the feature "Wish-list management" under "Browsing".',
    }
    project.reject(changes['Add the service "Browsing".'].id)
    project.analyze("features")
    assert 'Add the feature "Size guide".' in queue(project)


def test_reviews_alone_give_features_before_they_are_mined(project, write):
    rows = "".join(f"{n},Please add a {n} more dark mode,3\n" for n in range(4))
    project.import_(write("reviews.csv", "reviewId,content,score\n" + rows))
    project.analyze("features")
    assert list(queue(project)) == ['Add the feature "Dark mode".']


def test_links_that_agree_propose_a_relation(shop):
    (project := shop()).link("S-3", "requires", "S-1")
    project.analyze("features")
    assert not queue(project)
    project.link("S-6", "requires", "S-2")
    project.analyze("features")
    assert "S-3 requires S-1" in queue(project)['Add that "Checkout" requires "Basket".'].reason


def test_relations_between_features_reach_their_requirements(shop):
    project = shop(":Checkout rg:requires :Basket . :Coupons rg:conflictsWith :GuestCheckout .")
    project.analyze("features", "depend")
    links = proposed(project, "requires")
    reasoned = [pair for pair, k in links.items() if "Checkout requires Basket" in k.evidence]
    assert reasoned and len({source for source, _ in reasoned}) == len(reasoned)
    assert all(a in ("S-3", "S-6") and b in ("S-1", "S-2") for a, b in reasoned)
    assert proposed(project, "conflictsWith")["S-4", "S-5"].score < 0.4


@pytest.mark.parametrize("name", ["again.ttl", "again.owl"])
def test_exported_services_import_the_same(shop, tmp_path, name):
    (project := shop(":Checkout rg:requires :Basket .")).ontology.export(tmp_path / name)
    (other := Project(tmp_path / "other")).import_(tmp_path / name)
    said = "MATCH (a:Feature)-[k]->(b:Feature) RETURN a.id, type(k), b.id ORDER BY a.id"
    assert other.cypher(said).rows == project.cypher(said).rows != []
    services = other.cypher("MATCH (s:Service)-[:HAS_FEATURE]->(f) RETURN s.id AS id")
    assert services.rows == [{"id": "Buying"}] * 3
