import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import owlready2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reqgraph import Project, ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.stores import configured_server, open_store
from reqgraph.ontology.changes import Change, Proposal
from reqgraph.project.evolving import queue

ONTOLOGY = """@prefix : <urn:shop#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:Paying a skos:Concept . :Login a skos:Concept .
:Cards a skos:Concept ; skos:broader :Paying . :Cash a skos:Concept ; skos:broader :Paying .
"""
FOLDERS = count()


def start(project, write):
    project.import_(
        write("r.csv", "id,text\nR-1,Pay by card.\nR-2,Pay in cash.\n"),
        write("shop.ttl", ONTOLOGY),
        write("l.csv", "source,relation,target\nR-1,refersTo,Cards\nR-2,refersTo,Cash\n"),
    )
    return project


@pytest.fixture
def shop(project, write):
    return start(project, write)


def do(project, *words):
    return project.ontology.propose(*words, approve=True).id


def tree(project):
    terms = project.ontology.tree().terms
    names = {term.uri: term.name for term in terms}
    return {
        t.name: ([names[p] for p in t.parents], t.synonyms, t.relations, t.requirements)
        for t in terms
    }


EVERY_KIND = [
    (("addService", "Help"), "Help", ([], (), [], 0)),
    (("addFeature", "Gift cards", "cards"), "Gift cards", (["Cards"], (), [], 0)),
    (("addSynonym", "Login", "Sign-in"), "Login", ([], ("Sign-in",), [], 0)),
    (
        ("addRelation", "Login", "required by", "Cash"),
        "Cash",
        (["Paying"], (), [("requires", "Login")], 1),
    ),
    (("removeRelation", "Cash", "isSubFeatureOf", "Paying"), "Cash", ([], (), [], 1)),
    (("move", "Cash", "Login"), "Cash", (["Login"], (), [], 1)),
    (("rename", "Cash", "Coins"), "Coins", (["Paying"], ("Cash",), [], 1)),
    (("merge", "Cash", "Cards"), "Cards", (["Paying"], ("Cash",), [], 2)),
    (("retire", "Cash"), "Cash", None),
]


@pytest.mark.both_stores
@pytest.mark.parametrize(("words", "name", "entry"), EVERY_KIND, ids=lambda v: str(v)[:14])
def test_a_change_waits_takes_effect_outlasts_an_import_and_is_undone(
    shop, write, words, name, entry
):
    before = tree(shop)
    change = shop.ontology.propose(*words, reason="why not")
    assert tree(shop) == before and shop.changes() == [change]
    shop.approve(change.id)
    start(shop, write)
    assert tree(shop).get(name) == entry
    assert shop.ontology.diff()[2:] == (change.adds, change.removes)
    shop.undo(change.id)
    assert tree(shop) == before and shop.ontology.diff(0, 2)[2:] == ([], [])
    assert [step.version for step in shop.ontology.history()] == [1, 2]


def test_the_expert_sees_what_a_change_does_and_whom_it_touches(shop):
    change = shop.ontology.propose("merge", "cash", "Cards", grounds=("R-2",))
    assert (change.text, change.proposer) == ('Merge "Cash" into "Cards".', "reviewer")
    assert (change.grounds, change.touches) == (["R-2"], ["R-1", "R-2"])
    assert change.adds == ['"Cards" is also called "Cash"']
    assert change.removes == ['"Cash" is under "Paying"', 'Feature "Cash"']


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("addFeature", "card"), 'already a name of the feature "Cards"'),
        (("addFeature", "Tips", "Payng"), "Did you mean Paying"),
        (("addFeature", "?!"), "letters or digits"),
        (
            ("addRelation", "Cash", "implementedBy", "Cards"),
            "cannot lead from a Feature to a Feature",
        ),
        (("addRelation", "Cards", "conflictsWith", "Login"), "both require and conflict"),
        (("move", "Paying", "Cash"), "under itself"),
        (("retire", "Paying"), "Move or retire that first"),
        (("addClass", "Feature"), "already taken"),
        (("rename", "Cash"), "takes TERM NAME"),
    ],
)
def test_a_faulty_change_is_not_queued(shop, words, message):
    do(shop, "addRelation", "Cards", "requires", "Cash")
    do(shop, "addRelation", "Cash", "requires", "Login")
    with pytest.raises(ReqgraphError, match=message):
        shop.ontology.propose(*words)
    assert shop.changes() == []


def test_a_change_is_checked_again_when_it_is_approved(shop):
    first = shop.ontology.propose("move", "Cash", "Cards")
    do(shop, "move", "Cards", "Cash")
    assert "under itself" in shop.changes()[0].problem
    with pytest.raises(ReqgraphError, match="under itself"):
        shop.approve(first.id)


def test_part_of_a_bundle_is_approved_after_what_it_needs(shop):
    changes = [Change("addFeature", "Points")] + [
        Change("addRelation", "Points", relation=relation, target=target)
        for relation, target in (("requires", "Login"), ("complements", "Cards"))
    ]
    proposals = [Proposal(change, "a model", bundle="R-1") for change in changes]
    open_store(shop.folder, None).write(lambda t: queue(Editor(t), proposals, "llm"))
    feature, _, wanted = shop.changes()
    assert wanted.needs == [feature.id]
    with pytest.raises(ReqgraphError, match=f"needs {feature.id}"):
        shop.approve(wanted.id)
    shop.approve(wanted.id, feature.id)
    assert [change.status for change in shop.reject(feature.bundle)] == ["rejected"]
    assert tree(shop)["Points"][2] == [("requires", "Login")]
    with pytest.raises(ReqgraphError, match="Undo that first"):
        shop.undo(feature.id)
    shop.undo(feature.bundle)
    assert "Points" not in tree(shop) and len(shop.changes()) == 3


def test_a_change_is_edited_as_it_is_approved(shop):
    change = shop.ontology.propose("addFeature", "vouchers stuff")
    (done,) = shop.approve(change.id, edits={"term": "Vouchers", "target": "Paying"})
    assert done.text == 'Add the feature "Vouchers" under "Paying".'
    assert tree(shop)["Vouchers"][0] == ["Paying"]


def test_a_rejected_change_does_not_come_back_in_another_spelling(shop):
    shop.reject(shop.ontology.propose("addFeature", "Gift cards").id)
    shop.reject(shop.ontology.propose("addRelation", "Cash", "requires", "Login").id)
    for words in (("addFeature", "gift_card", "Cards"), ("addRelation", "login", "blocks", "cash")):
        with pytest.raises(ReqgraphError, match="was rejected"):
            shop.ontology.propose(*words)


def test_a_change_can_be_made_again_after_another_took_it_back(shop):
    for _ in range(3):
        do(shop, "addRelation", "Cash", "requires", "Login")
        assert tree(shop)["Cash"][2]
        do(shop, "removeRelation", "Cash", "requires", "Login")


@pytest.mark.both_stores
def test_of_two_people_who_decide_at_once_one_wins(shop):
    change = shop.ontology.propose("addFeature", "Tips")

    def decide(verb):
        with suppress(ReqgraphError):
            return getattr(Project(shop.folder, user=verb), verb)(change.id)[0].status

    with ThreadPoolExecutor() as pool:
        (winner,) = filter(None, pool.map(decide, ["approve", "reject", "approve"]))
    assert ("Tips" in tree(shop)) == (winner == "approved")
    store = open_store(shop.folder, configured_server())
    assert len(store.read(lambda graph: graph.nodes(kinds=["Decision"], ids=[change.id]))) == 1


def test_the_schema_grows_and_cannot_lose_what_is_in_use(shop, write):
    kind, relation = (
        do(shop, "addClass", "Goal"),
        do(shop, "addRelationKind", "enables", "dependsOn"),
    )
    shop.import_(write("g.csv", "Class,id,text\nGoal,G-1,Sell more.\n"))
    link = shop.link("R-1", "enables", "G-1")
    assert shop.cypher("MATCH ()-[:ENABLES]->(g:Goal) RETURN g.id AS id").rows == [{"id": "G-1"}]
    for change in (kind, relation):
        with pytest.raises(ReqgraphError, match="needs the extension"):
            shop.undo(change)
    shop.undo(link.id)
    shop.undo(relation)
    assert shop.ontology.diff().removed == ["Relation enables"]


def test_the_export_is_owl_that_reads_back(shop, tmp_path):
    do(shop, "addFeature", "Tips & more", "Paying")
    do(shop, "addRelation", "Cash", "requires", "Login")
    do(shop, "addSynonym", "Login", "Sign-in")
    shop.ontology.export(tmp_path / "out.owl")
    world = owlready2.World()
    world.get_ontology((tmp_path / "out.owl").as_uri()).load()
    assert {str(c.label[0]) for c in world["urn:shop#Paying"].subclasses()} == {
        "Cards",
        "Cash",
        "Tips & more",
    }
    again = Project(tmp_path / "again")
    again.import_(tmp_path / "out.owl")
    assert {n: e[:3] for n, e in tree(again).items()} == {n: e[:3] for n, e in tree(shop).items()}


def test_check_finds_what_came_in_by_other_ways(shop, run, write):
    if not shutil.which("java"):
        pytest.skip("HermiT needs Java")
    assert run("ontology", "check").stdout == "No faults. HermiT ran.\n"
    shop.import_(write("shop.ttl", ONTOLOGY + ":Paying skos:broader :Cash ."))
    found = json.loads(run("ontology", "check", "--json", status=1).stdout)
    assert found["faults"] == ['"Cash" is under itself', '"Paying" is under itself']
    assert "Cards" in run("ontology").stdout


NAMES = st.sampled_from(["Paying", "Login", "Cards", "Cash", "Tips"])
CHANGES = st.one_of(
    st.tuples(
        st.sampled_from(["addFeature", "move", "merge", "rename", "addSynonym"]), NAMES, NAMES
    ),
    st.tuples(st.sampled_from(["retire", "addService"]), NAMES),
    st.tuples(
        st.sampled_from(["addRelation", "removeRelation"]),
        NAMES,
        st.sampled_from(["requires", "conflictsWith"]),
        NAMES,
    ),
)


@given(st.lists(CHANGES, min_size=4, max_size=10))
def test_undoing_any_changes_from_the_last_passes_through_each_earlier_tree(
    write, tmp_path, changes
):
    project = start(Project(tmp_path / f"p{next(FOLDERS)}", user="u"), write)
    steps = []
    for words in changes:
        before = tree(project)
        with suppress(ReqgraphError):
            steps.append((do(project, *words), before))
    for key, before in reversed(steps):
        project.undo(key)
        assert tree(project) == before


def test_a_rejected_change_does_not_come_back_after_a_rename(shop):
    asked = [("addSynonym", "Cash", "Notes"), ("addRelation", "Cash", "requires", "Login")]
    shop.reject(*(shop.ontology.propose(*words).id for words in asked))
    do(shop, "rename", "Cash", "Coins")
    for words in asked:
        with pytest.raises(ReqgraphError, match="was rejected"):
            shop.ontology.propose(*words)


def test_a_model_does_not_bring_back_what_a_person_edited_or_removed(shop):
    shop.approve(shop.ontology.propose("addFeature", "Loans").id, edits={"term": "Credit"})
    do(shop, "removeRelation", "Cards", "isSubFeatureOf", "Paying")
    do(shop, "retire", "Cash")
    changes = [Change("addFeature", name) for name in ("Loans", "Cash")]
    changes.append(Change("addRelation", "Cards", relation="isSubFeatureOf", target="Paying"))
    proposals = [Proposal(change, "a model") for change in changes]
    open_store(shop.folder, None).write(lambda t: queue(Editor(t), proposals, "llm"))
    assert shop.changes() == []
    assert shop.ontology.propose("addFeature", "Cash").status == "pending"


def test_a_file_adds_names_to_a_term_that_a_change_named(shop, write):
    do(shop, "rename", "Cash", "Coins")
    shop.import_(write("shop.ttl", ONTOLOGY + ':Cash skos:altLabel "Notes" .'))
    assert tree(shop)["Coins"][1] == ("Cash", "Notes")


def test_a_renamed_term_leaves_and_returns_with_its_file(shop, write):
    do(shop, "rename", "Login", "Sign-in")
    shop.import_(write("shop.ttl", ONTOLOGY.replace(":Login a skos:Concept .", "")))
    assert "Sign-in" not in tree(shop)
    shop.import_(write("shop.ttl", ONTOLOGY))
    assert "Sign-in" in tree(shop)


def test_after_a_merge_an_import_reports_only_new_links_to_the_merged_term(shop, write):
    change = do(shop, "merge", "Cash", "Cards")
    assert not shop.import_(write("shop.ttl", ONTOLOGY)).skipped
    more = ONTOLOGY + ":Coins a skos:Concept ; skos:broader :Cash ."
    (problem,) = shop.import_(write("shop.ttl", more)).skipped
    assert f"Cash was merged or retired by {change}" in problem


@pytest.mark.parametrize("key", ["GiftCards", "gift-cards"])
def test_an_import_says_how_to_join_a_term_that_a_change_added_too(shop, write, key):
    do(shop, "addFeature", "Gift cards", "Cards")
    more = ONTOLOGY + f':{key} a skos:Concept ; skos:prefLabel "Gift cards" .'
    (note,) = (n for n in shop.import_(write("shop.ttl", more)).notes if "twice" in n)
    do(shop, *note.partition("propose ")[2].split())
    assert [term.name for term in shop.ontology.tree().terms].count("Gift cards") == 1
    assert tree(shop)["Gift cards"][0] == ["Cards"]
