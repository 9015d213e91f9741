import pytest

from reqgraph import ReqgraphError

pytestmark = pytest.mark.both_stores

HEAD = """@prefix rg: <urn:reqgraph:core#> . @prefix : <urn:example:> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix schema: <https://schema.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
SAFETY = """:SafetyGoal a owl:Class ; rdfs:subClassOf rg:Requirement .
:level2 a owl:DatatypeProperty ; schema:domainIncludes :SafetyGoal ; rdfs:range xsd:integer .
"""
SUPPORTS = """:supports a owl:ObjectProperty ; rdfs:subPropertyOf rg:dependsOn ;
    rdfs:range :SafetyGoal ."""
GOALS = "id,text,Kind,SIL\nG-1,No brake shall fail.,Safety goal,3\n"
MAPPING = {"class": "Kind", "level2": "SIL"}


@pytest.fixture
def extended(bank, write):
    bank.import_(write("safety.ttl", HEAD + SAFETY + SUPPORTS), kind="extension")
    bank.import_(write("goals.csv", GOALS), mapping=MAPPING)
    return bank


def test_a_project_adds_a_class_a_property_and_a_relation(extended):
    extended.link("R-1", "supports", "G-1")
    assert [link.relation for link in extended.links(relation="dependsOn")] == ["supports"]
    assert "G-1" in [requirement.id for requirement in extended.requirements()]
    cypher = "MATCH (r)-[:SUPPORTS]->(g:SafetyGoal:Requirement) RETURN r.id AS id, g.level2 AS sil"
    sparql = "SELECT ?id ?sil { ?r rg:id ?id ; <urn:example:supports>/<urn:example:level2> ?sil }"
    assert extended.cypher(cypher).rows == extended.sparql(sparql).rows == [{"id": "R-1", "sil": 3}]


def test_writes_are_checked_against_the_extension(extended, write):
    with pytest.raises(ReqgraphError, match="supports cannot lead from a Requirement"):
        extended.link("R-1", "supports", "R-2")
    with pytest.raises(ReqgraphError, match="row 2: level2 must be a whole number, not 'high'"):
        extended.import_(write("goals.csv", GOALS.replace(",3", ",high")))


def test_a_term_in_use_cannot_be_taken_away(extended, write):
    extended.link("R-1", "supports", "G-1")
    with pytest.raises(ReqgraphError, match="needs the extension as it was"):
        extended.import_(write("safety.ttl", HEAD + SAFETY))
    with pytest.raises(ReqgraphError, match="needs the extension as it was"):
        extended.retire("safety.ttl")
    assert len(extended.links(relation="supports")) == 1


@pytest.mark.parametrize(
    ("turtle", "message"),
    [
        (":A a owl:Class", "not valid Turtle"),
        (":A a owl:Class .", "must be a subclass of"),
        (":A a owl:Class ; rdfs:subClassOf rg:Requirement, rg:Review .", "exclude each other"),
        (":Review a owl:Class ; rdfs:subClassOf rg:Resource .", "already taken"),
        (":a-b a owl:Class ; rdfs:subClassOf rg:Resource .", "letters and digits"),
        ("rg:implementedBy rdfs:range rg:Review .", "cannot define or change"),
        (":p a owl:ObjectProperty .", "must be a sub-property"),
        (":p a owl:ObjectProperty, owl:TransitiveProperty .", "cannot use"),
        (":p a owl:ObjectProperty ; rdfs:subPropertyOf rg:uses ; rdfs:range rg:App .", "No class"),
        (":p a owl:DatatypeProperty ; schema:domainIncludes rg:App .", "needs an rdfs:range"),
        ("<urn:example:> owl:imports <urn:example:other> .", "cannot use"),
    ],
)
def test_a_faulty_extension_is_refused(bank, write, turtle, message):
    with pytest.raises(ReqgraphError, match=message):
        bank.import_(write("bad.ttl", HEAD + turtle), kind="extension")
    assert [source.name for source in bank.status().sources] == ["reqs.csv", "src"]


def test_a_class_that_moves_takes_its_new_labels(extended, write):
    goal = ":Goal a owl:Class ; rdfs:subClassOf rg:Requirement .\n"
    moved = goal + SAFETY.replace("subClassOf rg:Requirement", "subClassOf :Goal")
    extended.import_(write("safety.ttl", HEAD + moved + SUPPORTS))
    assert extended.cypher("MATCH (g:Goal) RETURN g.id AS id").rows == [{"id": "G-1"}]
    above = "MATCH ({name: 'SafetyGoal'})-[:SUB_CLASS_OF]->(c) RETURN c.name AS name"
    assert extended.cypher(above).rows == [{"name": "Goal"}]


def test_an_extension_that_nests_too_deep_is_refused(project, write):
    with pytest.raises(ReqgraphError, match="nests deeper"):
        project.import_(
            write("x.ttl", "<a:a> <a:b> " + "<<( <a:a> <a:b> " * 50_000), kind="extension"
        )
