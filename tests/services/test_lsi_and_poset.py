"""The tables are those of the YamenTrace paper, doi:10.12785/ijcds/140123."""

from xml.etree import ElementTree

import numpy as np
import pytest
from concepts import Context
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from reqgraph import ReqgraphError
from reqgraph.services.poset.concepts import aoc_poset
from reqgraph.services.trace.lsi import is_similar, similarities


def poset(context, attributes=()):
    """Each concept as `objects|attributes`, with the concepts directly above it."""
    incidence = [(name, attribute) for name, has in context.items() for attribute in has]
    attributes = list(attributes) or sorted({attribute for _, attribute in incidence})
    concepts = aoc_poset(list(context), attributes, incidence)
    names = [f"{' '.join(sorted(c.objects))}|{' '.join(sorted(c.attributes))}" for c in concepts]
    return {name: {names[p] for p in c.parents} for name, c in zip(names, concepts, strict=True)}


def test_table_1_gives_a_chain_of_releases():
    third = ["registration", "login", "map", "favourites"]
    fourth = [*third, "restaurants", "view"]
    releases = {"1": ["map"], "2": ["map", "favourites"], "3": third, "4": fourth}
    assert poset(releases | {"5": [*fourth, "mosques", "museums"]}) == {
        "1|map": set(),
        "2|favourites": {"1|map"},
        "3|login registration": {"2|favourites"},
        "4|restaurants view": {"3|login registration"},
        "5|mosques museums": {"4|restaurants view"},
    }


def test_table_2_gives_the_shared_classes_concepts_of_their_own():
    assert poset({"A": "F", "B": "GM", "C": "HI", "D": "IL", "E": "JKM"}) == {
        "A|F": set(),
        "|I": set(),
        "|M": set(),
        "B|G": {"|M"},
        "C|H": {"|I"},
        "D|L": {"|I"},
        "E|J K": {"|M"},
    }


def test_table_11_gives_table_12_and_its_four_concepts():
    classes = np.array(
        ["DrawingShapes", "MyLine", "MyOval", "MyRectangle", "MyShape", "PaintJPanel"]
    )
    table_11 = [
        [0.037023712, 0.989989848, -0.131160318, 0.010703977, -0.03271227, 0.012714135],
        [0.026077607, -0.070876593, 0.88846873, -0.452309648, -0.011457777, 0.014299836],
        [0.033470816, 0.014789518, -0.395774033, 0.9171953, -0.020937944, 0.018392209],
    ]
    table_12 = is_similar(np.array(table_11))
    assert table_12.tolist() == [[0, 1, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0], [0, 0, 0, 1, 0, 0]]
    context = {k: classes[row] for k, row in zip(["line", "oval", "rect"], table_12, strict=True)}
    linked = {"line|MyLine", "oval|MyOval", "rect|MyRectangle"}
    unlinked = {"|DrawingShapes MyShape PaintJPanel": linked}
    assert poset(context, classes) == {name: set() for name in linked} | unlinked
    assert is_similar(np.array([0.70, 0.699])).tolist() == [True, False]


@given(st.lists(st.sets(st.sampled_from("abcde")), min_size=1, max_size=6))
def test_the_poset_is_the_labelled_part_of_the_whole_lattice(rows):
    context = {str(number): row for number, row in enumerate(rows)}
    lattice = Context(context, "abcde", [[a in row for a in "abcde"] for row in rows]).lattice
    kept = {
        concept: f"{' '.join(concept.objects)}|{' '.join(concept.properties)}"
        for concept in lattice
        if concept.objects or concept.properties
    }
    assert poset(context, "abcde") == {
        name: {kept[up] for up in kept if low < up and not any(low < mid < up for mid in kept)}
        for low, name in kept.items()
    }


def test_a_context_with_a_billion_concepts_is_no_trouble():
    names = [str(number) for number in range(30)]
    assert len(poset({f"o{name}": set(names) - {name} for name in names})) == 60


@pytest.mark.parametrize("topics", [2, 5])
def test_similarities_are_cosines_after_folding_in(topics):
    random = np.random.default_rng(1)
    documents, queries = random.integers(0, 5, (5, 12)), random.integers(0, 5, (3, 12))
    terms, strengths, places = np.linalg.svd(documents.T, full_matrices=False)
    folded, places = queries @ terms[:, :topics] / strengths[:topics], places[:topics].T
    lengths = np.outer(np.linalg.norm(folded, axis=1), np.linalg.norm(places, axis=1))
    ours = list(similarities(sparse.csr_array(documents), sparse.csr_array(queries), topics))
    assert np.allclose(ours, folded @ places.T / lengths)


def drawn(path):
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}title")
    return {title.tail for title in texts}


@pytest.mark.both_stores
def test_lsi_proposes_links_and_stores_their_poset_until_another_method_runs(bank, tmp_path):
    bank.analyze(method="lsi")
    assert {(k.source, k.target, k.method) for k in bank.links(status="proposed")} == {
        ("R-1", "auth.PasswordSignIn", "lsi"),
        ("R-2", "cards.CardFreezer", "lsi"),
        ("R-3", "docs.StatementExport", "lsi"),
    }
    assert bank.status().nodes["Concept"] == 3 and bank.status().implemented == 0
    bank.poset(tmp_path / "lsi.svg", over="lsi")
    assert {"R-2", "CardFreezer"} <= drawn(tmp_path / "lsi.svg")
    bank.analyze()
    assert "Concept" not in bank.status().nodes
    with pytest.raises(ReqgraphError, match="--method lsi"):
        bank.poset(tmp_path / "lsi.svg", over="lsi")


def test_the_poset_over_approved_links_leaves_out_proposals(bank, write, tmp_path):
    bank.import_(write("more.csv", "id,text\n<b>&,Markup as a key.\n"))
    bank.analyze()
    bank.link("<b>&", "implementedBy", "CardFreezer")
    bank.poset(tmp_path / "facts.svg")
    assert drawn(tmp_path / "facts.svg") == {"approved-0", "<b>&", "CardFreezer"}


def test_lsi_refuses_to_flood_a_project(bank, monkeypatch):
    monkeypatch.setattr("reqgraph.services.trace.lsi.MOST_LINKS", 2)
    with pytest.raises(ReqgraphError, match=r"over 2 links here\. Raise --topics"):
        bank.analyze(method="lsi")
    assert bank.links() == []
