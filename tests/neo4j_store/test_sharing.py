"""Living with other people in the database: copies, their nodes, and their edits."""

import shutil
import zipfile

import pytest
from conftest import REQUIREMENTS, live_a_little

from reqgraph import Project, ReqgraphError
from reqgraph.demo import build_demo
from reqgraph.kg.property_graph import relationship_type
from reqgraph.kg.query.questions import saved_questions
from reqgraph.kg.stores import configured_server, open_store
from reqgraph.ontology.schema import read_schema

pytestmark = pytest.mark.neo4j

TEXT = 'SELECT ?text { ?r rg:id "R-1" ; rg:text ?text }'


def test_a_round_trip_gives_an_identical_export(built_demo, project, tmp_path, monkeypatch, write):
    shutil.copytree(built_demo, tmp_path, dirs_exist_ok=True)
    back = Project(tmp_path / "back")
    monkeypatch.delenv("REQGRAPH_NEO4J_URI")
    before, after = Project(project.folder, user="reviewer"), Project(back.folder)
    live_a_little(before, tmp_path)
    before.undo(before.links(status="approved")[0].id, note="second thoughts")
    turtle = """<urn:x:supports> a <http://www.w3.org/2002/07/owl#ObjectProperty> ;
        <http://www.w3.org/2000/01/rdf-schema#subPropertyOf> <urn:reqgraph:core#dependsOn> ."""
    before.import_(write("more.ttl", turtle), kind="extension")
    before.link("PAY-1", "supports", "PAY-4")
    before.poset(tmp_path / "poset.svg")
    assert project.copy("neo4j") == back.copy("embedded")
    exports = []
    for each in (before, project, after):
        each.export(tmp_path / "graph.ttl")
        exports.append((tmp_path / "graph.ttl").read_text())
    assert "second thoughts" in exports[0] and exports[0] == exports[1] == exports[2]
    for direction in ("neo4j", "embedded"):
        with pytest.raises(ReqgraphError, match="already a project"):
            project.copy(direction)


def test_the_demo_finds_the_same_links_on_both_stores(
    built_demo, store_kind, tmp_path, monkeypatch
):
    on_neo4j, *_ = build_demo(tmp_path / "bank")
    monkeypatch.delenv("REQGRAPH_NEO4J_URI")
    assert on_neo4j.links() == Project(built_demo / ".reqgraph").links()


def test_the_demo_stays_out_of_a_database_in_use(bank, built_demo, tmp_path):
    with pytest.raises(ReqgraphError, match="in use"):
        build_demo(shutil.copytree(built_demo, tmp_path / "demo"))


def test_other_peoples_nodes_are_left_alone(server, project, write):
    server.run("""CREATE (:Requirement {id: 'R-1', source: 'reqs.csv'})-[:REQUIRES]->
        (:Resource:Source {uri: 'urn:theirs:1'}),
        (:Resource:Requirement {uri: 'urn:theirs:2', id: 'H-1', source: 'reqs.csv'})""")
    theirs = (
        "MATCH (n) WHERE NOT coalesce(n.uri, '') STARTS WITH 'urn:reqgraph:' RETURN n, labels(n)"
    )
    before = server.run(theirs)
    project.import_(write("reqs.csv", REQUIREMENTS))
    assert [r.id for r in project.requirements()] == ["H-1", "R-1", "R-2", "R-3"]
    project.retire("reqs.csv")
    assert len(before) == 3 and server.run(theirs) == before


def test_what_people_add_to_a_node_outlives_an_import(server, bank, write):
    server.run("MATCH (r:Requirement {id: 'R-1'}) SET r:Hot:Feature, r.note = 7")
    bank.import_(write("reqs.csv", REQUIREMENTS.replace("password", "passkey")))
    assert len(bank.requirements()) == 3
    (row,) = server.run("MATCH (r:Hot) RETURN r.note AS note, r.text AS text")
    assert row == {"note": 7, "text": "The customer shall sign in with a passkey."}


def test_sparql_notices_edits_made_elsewhere(server, bank):
    assert "password" in bank.sparql(TEXT).rows[0]["text"]
    server.run("MATCH (r:Requirement {id: 'R-1'}) SET r.text = 'Edited.'")
    bank.link("R-2", "requires", "R-3")
    assert bank.sparql(TEXT).rows == [{"text": "Edited."}]
    server.run("MATCH (r:Requirement {id: 'R-1'}) DETACH DELETE r")
    assert bank.sparql(TEXT).rows == []


def test_its_own_commits_only_patch_the_copy(bank):
    bank.link("R-2", "requires", "R-3")
    store = open_store(bank.folder, configured_server())
    before = store.read(lambda graph: graph.revision())
    bank.link("R-1", "requires", "R-3")
    assert len(store.read(lambda graph: graph.changes_since(before))) == 2


def test_an_edge_drawn_by_hand_is_a_declared_link_if_the_ontology_allows_it(server, bank):
    server.run("""MATCH (a:Requirement {id: 'R-2'}), (b:Requirement {id: 'R-1'})
        CREATE (a)-[:REQUIRES]->(b), (a)-[:IMPLEMENTED_BY]->(b), (a)-[:LIKES]->(b)""")
    (link,) = bank.links()
    assert (link.relation, link.status, link.evidence) == (
        "requires",
        "declared",
        "stated in Neo4j",
    )
    assert bank.sparql("ASK { ?a rg:requires ?b }").rows == [{"ask": True}]
    bank.reject(link.id)
    left = server.run("MATCH (:Requirement)-[l]->() RETURN type(l) AS type ORDER BY type")
    assert left == [{"type": "IMPLEMENTED_BY"}, {"type": "LIKES"}]


def test_keys_are_indexed_and_uris_unique(server, bank):
    indexes = server.run("SHOW INDEXES YIELD labelsOrTypes AS on, properties AS by")
    assert {"on": ["Requirement"], "by": ["id"]} in indexes
    with pytest.raises(Exception, match="already exists"):
        server.run("CREATE (:Resource {uri: $uri})", uri=bank.requirements()[0].uri)
    assert server.run("MATCH (n) WHERE n.name IS NULL RETURN n") == []


def test_browser_gets_every_question_and_a_style_for_every_twin(run, tmp_path):
    run("browser", "out")
    style = (tmp_path / "out/reqgraph.grass").read_text()
    twins = {rule.twin for rule in read_schema().relations.values() if rule.twin}
    assert all(f"relationship.{relationship_type(twin)} {{" in style for twin in twins)
    with zipfile.ZipFile(tmp_path / "out/reqgraph-questions.zip") as archive:
        scripts = "".join(archive.read(name).decode() for name in archive.namelist())
    assert all(question.cypher in scripts for question in saved_questions())


def test_an_edge_drawn_over_a_proposal_makes_it_a_fact_that_analysis_keeps(server, bank):
    bank.analyze()
    server.run("MATCH (r {id: 'R-2'}), (c {name: 'CardFreezer'}) CREATE (r)-[:IMPLEMENTED_BY]->(c)")
    for _ in range(2):
        assert [link.source for link in bank.links(status="declared")] == ["R-2"]
        assert {link.source for link in bank.links(status="proposed")} == {"R-1", "R-3"}
        bank.analyze()


def test_a_drawn_edge_retires_and_returns_with_its_own_properties(server, bank, write):
    server.run("""MATCH (a:Requirement {id: 'R-1'}), (b:Requirement {id: 'R-3'})
        CREATE (a)-[:REQUIRES {id: 'J-7', why: 'mine'}]->(b)""")
    assert len(bank.links()) == 1
    edges = "MATCH ()-[l:REQUIRES]->() RETURN l.why AS why"
    bank.import_(write("reqs.csv", REQUIREMENTS.rpartition("R-3")[0]))
    assert server.run(edges) == []
    bank.import_(write("reqs.csv", REQUIREMENTS))
    assert server.run(edges) == [{"why": "mine"}]


def test_no_edited_property_turns_a_guess_into_a_fact_or_breaks_a_listing(server, bank):
    bank.analyze()
    server.run("""MATCH (r)-[l:PROPOSED_IMPLEMENTED_BY]->()
        SET l.status = 'approved', l.score = 'high', l.statedIn = 'meeting', r.columns = 'x'""")
    assert bank.status().links == {"proposed": 3} and len(bank.queue()) == 3
    assert bank.requirements()[0].columns == {}
    assert bank.sparql("ASK { ?r rg:implementedBy ?c }").rows == [{"ask": False}]
