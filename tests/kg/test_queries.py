import shutil
import socket

import pytest
import rdflib
from conftest import live_a_little
from hypothesis import given, settings
from hypothesis import strategies as st

from reqgraph import Project, ReqgraphError
from reqgraph.kg.query.questions import saved_questions
from reqgraph.ontology.schema import PREFIXES

PARAMETERS = {"key": "PAY-3", "path": "server/src/main/java/bank/payments/LimitPolicy.java"}
EDGES = "MATCH (a)-[l]->(b) RETURN a.uri AS a, type(l) AS type, l, b.uri AS b ORDER BY l.id"
NODES = "MATCH (n) RETURN labels(n) AS labels, n ORDER BY n.uri"
TRIPLES = "SELECT * { ?s ?p ?o } ORDER BY ?s ?p ?o"


@pytest.fixture(scope="module")
def lived_in(built_demo, tmp_path_factory):
    folder = shutil.copytree(built_demo, tmp_path_factory.mktemp("lived") / "bank")
    project = Project(folder / ".reqgraph", user="reviewer")
    live_a_little(project, folder)
    return project


@pytest.mark.parametrize("question", saved_questions(), ids=lambda question: question.name)
def test_a_saved_question_has_one_answer_in_both_languages(lived_in, question):
    given = {name: PARAMETERS[name] for name in question.parameters}
    cypher = lived_in.cypher(question.cypher, **given)
    assert cypher.rows
    assert cypher == lived_in.sparql(question.sparql, **given)


def test_saved_answers_agree_with_the_links(lived_in):
    facts = [k for k in lived_in.links(relation="implementedBy") if k.status != "proposed"]
    traced = {link.source for link in facts if link.status != "rejected"}
    untraced = {requirement.id for requirement in lived_in.requirements()} - traced
    assert {row["id"] for row in lived_in.ask("untraced").rows} == untraced
    assert lived_in.ask("conflicts").rows == [{"first": "AUTH-6", "second": "NFR-7"}]
    assert [row["id"] for row in lived_in.ask("retired").rows] == ["AUTH-2"]


@pytest.mark.both_stores
def test_only_a_fact_has_the_plain_relation(bank):
    bank.analyze()
    ids = {link.source: link.id for link in bank.links(status="proposed")}
    bank.approve(ids["R-1"])
    bank.reject(ids["R-2"])
    cypher = "MATCH (r:Requirement)-[l]-(:CodeUnit) RETURN r.id AS id, type(l) AS type ORDER BY id"
    assert [tuple(row.values()) for row in bank.cypher(cypher).rows] == [
        ("R-1", "IMPLEMENTED_BY"),
        ("R-3", "PROPOSED_IMPLEMENTED_BY"),
    ]
    sparql = "SELECT ?id ?p { ?r a rg:Requirement; rg:id ?id; ?p [ a rg:CodeUnit ] } ORDER BY ?id"
    assert [tuple(row.values()) for row in bank.sparql(sparql).rows] == [
        ("R-1", "urn:reqgraph:core#implementedBy"),
        ("R-3", "urn:reqgraph:core#proposedImplementedBy"),
    ]


@pytest.mark.both_stores
def test_a_patched_copy_equals_a_new_one(demo, tmp_path):
    def everything():
        sparql = demo.query("sparql", TRIPLES, limit=100_000)
        return demo.cypher(EDGES), demo.cypher(NODES), sparql

    before = everything()
    live_a_little(demo, tmp_path)
    demo.analyze(method="lsi")
    patched = everything()
    shutil.rmtree(demo.folder / "cache")
    assert before != patched == everything()


@pytest.mark.parametrize(("language", "text"), [("cypher", NODES), ("sparql", TRIPLES)])
def test_a_copy_is_reused_until_it_is_damaged(bank, language, text):
    answer, copy = bank.query(language, text), bank.folder / "cache" / language
    built = copy.with_suffix(".json").stat().st_mtime_ns
    assert bank.query(language, text) == answer
    assert copy.with_suffix(".json").stat().st_mtime_ns == built
    for file in copy.glob("*/*"):
        file.write_bytes(b"damaged")
    assert bank.query(language, text) == answer


def test_sparql_has_all_four_forms(bank):
    uri = bank.requirements()[0].uri
    assert bank.sparql('ASK { ?r rg:id "R-1" }').rows == [{"ask": True}]
    assert bank.sparql('ASK { ?r rg:id "R-9" }').rows == [{"ask": False}]
    built = bank.sparql('CONSTRUCT { ?r rdfs:label ?n } { ?r rg:id "R-1" ; rg:row ?n }').rows
    assert built == [{"subject": uri, "predicate": PREFIXES["rdfs"] + "label", "object": 2}]
    assert "R-1" in [row["object"] for row in bank.sparql(f"DESCRIBE <{uri}>").rows]
    row = bank.sparql("SELECT (1/2 AS ?half) (true AS ?yes) ?none {}").rows
    assert row == [{"half": 0.5, "yes": True, "none": None}]


@pytest.mark.both_stores
def test_cypher_returns_plain_values(bank):
    (row,) = bank.cypher(
        "MATCH p = (c {name: 'CardFreezer'})-[l]->(f) RETURN p, l, {line: c.line} AS map, "
        "[0.5, true, null] AS list, date('2020-01-02') AS day, $list AS given, null AS none",
        list=[1, "x"],
    ).rows
    path, edge = row.pop("p"), row.pop("l")
    assert [path[0]["id"], path[1], path[2]["id"]] == [
        "cards.CardFreezer",
        edge,
        "cards/CardFreezer.java",
    ]
    assert edge["relationName"] == "definedIn"
    assert row == {
        "map": {"line": 1},
        "list": [0.5, True, None],
        "day": "2020-01-02",
        "given": [1, "x"],
        "none": None,
    }


@settings(max_examples=12)
@given(st.text(st.sampled_from("\"'\\$x#<>{} \n\té😀") | st.characters(codec="utf-8")))
def test_a_sparql_parameter_stays_a_value(lived_in, text):
    query = "SELECT ?same ?kept { BIND($x AS ?same) BIND('$x' AS ?kept) } # it's $x"
    assert lived_in.sparql(query, x=text).rows == [{"same": text, "kept": "$x"}]


@pytest.mark.parametrize(
    ("language", "text", "message"),
    [
        ("cypher", "MATCH (n) DETACH DELETE n", "read-only"),
        ("cypher", "MATCH (n) SET n.id = 1 RETURN n", "read-only"),
        ("cypher", "CALL merge.node(['X'], {a: 1}, {}) YIELD node RETURN node", "read-only"),
        ("cypher", "MATCH (n RETURN n", "Cypher query failed"),
        ("cypher", "RETURN $missing", "missing"),
        ("sparql", "DELETE WHERE { ?s ?p ?o }", "read-only"),
        ("sparql", "SELECT ?s { ?s ?p }", "not valid SPARQL: error at 1:"),
        ("sparql", "ASK {}" + " " * 100_000, "longer than the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_query_is_explained(lived_in, language, text, message):
    with pytest.raises(ReqgraphError, match=message):
        lived_in.query(language, text)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("cypher", "LOAD CSV FROM 'ADDRESS' AS row RETURN row"),
        ("cypher", "LOAD CSV FROM 'file://PATH' AS row RETURN row"),
        ("cypher", "LOAD CSV FROM 'PATH' AS row RETURN row"),
        ("sparql", "LOAD <ADDRESS>"),
        ("sparql", "SELECT * { SERVICE <ADDRESS> { ?s ?p ?o } }"),
        ("sparql", "ASK { OPTIONAL { sErViCe SILENT <ADDRESS> { ?s ?p ?o } } }"),
        ("sparql", "SELECT * { ?s ?p 2SERVICE<ADDRESS>{ ?a ?b ?c } }"),
        ("sparql", "PREFIX : <ADDRESS> SELECT * { SERVICE:x { ?s ?p ?o } }"),
        ("sparql", r"SELECT * { \u0053ERVICE <ADDRESS> { ?s ?p ?o } }"),
    ],
)
def test_a_query_reaches_no_file_and_no_network(lived_in, write, language, text):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        text = text.replace("ADDRESS", f"http://127.0.0.1:{listener.getsockname()[1]}/")
        text = text.replace("PATH", str(write("private.csv", "a,b\n")))
        with pytest.raises(ReqgraphError, match=r"refused|read-only|not valid"):
            lived_in.query(language, text, timeout=5)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_word_service_is_still_a_name_and_a_text(lived_in):
    query = 'SELECT ?service { rg:Service rdfs:label ?service FILTER(?service = "service") }'
    assert lived_in.sparql(query).rows == [{"service": "service"}]


@pytest.mark.parametrize(
    ("language", "three", "endless"),
    [
        (
            "cypher",
            "UNWIND [1, 2, 3] AS n RETURN n",
            "MATCH (a), (b), (c), (d), (e) WHERE a.id + b.id + c.id + d.id = e.id RETURN a",
        ),
        (
            "sparql",
            "SELECT ?n { VALUES ?n {1 2 3} }",
            "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }",
        ),
    ],
)
def test_limits_say_when_they_cut(lived_in, language, three, endless):
    assert lived_in.query(language, three, limit=2)[:3] == (["n"], [{"n": 1}, {"n": 2}], True)
    with pytest.raises(ReqgraphError, match="time limit of 1 s"):
        lived_in.query(language, endless, timeout=1)
    assert not lived_in.query(language, three, limit=3).cut


def test_another_engine_finds_the_same_in_the_export(lived_in, tmp_path):
    lived_in.export(tmp_path / "graph.ttl")
    graph = rdflib.Graph().parse(tmp_path / "graph.ttl")
    (question,) = [q for q in saved_questions() if q.name == "most-depended-on"]
    theirs = [(str(key), int(n)) for key, n in graph.query(question.sparql, initNs=PREFIXES)]
    assert theirs == [tuple(row.values()) for row in lived_in.ask(question.name).rows]


def test_a_slip_is_not_answered_as_if_it_were_meant(lived_in):
    (note,) = lived_in.cypher("MATCH (r:Requirement)-[:implementedBy]->() RETURN r").notes
    assert note.endswith("Did you mean IMPLEMENTED_BY?")
    assert "mean implementedBy?" in lived_in.sparql("ASK { ?r rg:implementedby ?c }").notes[0]
    with pytest.raises(ReqgraphError, match="--param key="):
        lived_in.sparql("SELECT ?text { ?r rg:id $key ; rg:text ?text }")
    with pytest.raises(ReqgraphError, match="nothing is called NOPE"):
        lived_in.ask("code-for", key="NOPE")
    assert lived_in.ask("requirements-in", path="LimitPolicy.java").rows[0]["id"] == "PAY-3"
    assert len(lived_in.sparql("SELECT * { $s $p $o } LIMIT $n", n=2).rows) == 2
