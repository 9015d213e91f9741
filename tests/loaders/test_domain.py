import json

import pytest
import rdflib

from reqgraph import ReqgraphError
from reqgraph.kg.stores import open_store
from reqgraph.loaders.rdf import rdf_kind

HEAD = """@prefix : <http://example.org/cards#> . @prefix bank: <http://example.org/bank/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix rg: <urn:reqgraph:core#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
"""
SKOS = """
:Card a skos:Concept ; skos:prefLabel "Karte"@de, "Payment card"@en-GB ; rdfs:label "Card" ;
    skos:altLabel "Plastic"@en, "Plastikgeld"@de ; skos:definition "Pays in a café."@en ;
    rdfs:comment "See the scheme's rules." ; dct:creator "Ada Lovelace" ; :lastEditedBy "Ada" ;
    skos:editorialNote "Check." ; skos:narrower :DebitCard, :ATMCard .
:DebitCard a skos:Concept ; skos:broader :Card ; skos:related :ATMCard ;
    xl:prefLabel [ xl:literalForm "Debit card"@en ] .
:ATMCard skos:inScheme :scheme .
:scheme a skos:ConceptScheme ; skos:prefLabel "Cards" .
"""
OWL = """
<http://example.org/cards> a owl:Ontology ; owl:imports <elsewhere.owl> .
:P50 a owl:ObjectProperty ; rdfs:label "has part" .
:Card a owl:Class ; rdfs:subClassOf owl:Thing, bank:Product,
    [ a owl:Restriction ; owl:onProperty :P50 ; owl:someValuesFrom :Chip ],
    [ a owl:Restriction ; owl:onProperty :requires ; owl:allValuesFrom :Chip ],
    [ a owl:Restriction ; owl:onProperty :issuer ; owl:cardinality 1 ] .
:Chip a owl:Class ; rdfs:subClassOf :Stripe .
:Stripe a owl:Class ; owl:deprecated true .
:SmartCard a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf
    ( :Card [ a owl:Restriction ; owl:onProperty :requires ; owl:someValuesFrom :Chip ] ) ] .
bank:Product a owl:Class .
:visa a owl:NamedIndividual, :Card .
"""
XML = """<?xml version="1.0" encoding="{encoding}"?>
{doctype}
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
  <owl:Class rdf:about="&c;Card">
    <rdfs:label>{label}</rdfs:label>
  </owl:Class>
</rdf:RDF>
"""
PLAIN = "<!ENTITY c 'http://example.org/cards#'>"


def xml(declarations="", label="Carte à puce", encoding="UTF-8"):
    doctype = f"<!DOCTYPE rdf:RDF [ {PLAIN} {declarations} ]>"
    return XML.format(doctype=doctype, label=label, encoding=encoding).encode(encoding)


def features(project):
    found = open_store(project.folder, None).read(lambda graph: graph.nodes(kinds=["Feature"]))
    return {node.id: node for node in found}


def links(project):
    found = project.links() + project.links(relation="isSubFeatureOf")
    return {(link.source, link.relation, link.target) for link in found}


@pytest.mark.parametrize("syntax", ["turtle", "nt", "xml", "pretty-xml", "json-ld"])
def test_a_thesaurus_becomes_features_whatever_its_syntax_and_name(project, write, syntax):
    graph = rdflib.Graph().parse(data=HEAD + SKOS)
    path = write("cards.owl", graph.serialize(format=syntax, auto_compact=True))
    assert rdf_kind(path) == "ontology"
    report = project.import_(path, kind="ontology")
    assert (report.read, report.nodes, report.links, report.skipped) == (3, {"Feature": 3}, 3, [])
    assert report.notes == ["Left out because they name people: creator, lastEditedBy"]
    found = features(project)
    assert [node.text("name") for node in found.values()] == [
        "ATM Card",
        "Payment card",
        "Debit card",
    ]
    card = found["Card"]
    assert (card.part, card.text("text")) == ("http://example.org/cards#", "Pays in a café.")
    assert json.loads(card.text("synonyms")) == ["Card", "Plastic"]
    assert json.loads(card.text("columns")) == {
        "comment": "See the scheme's rules.",
        "editorialNote": "Check.",
        "prefLabel@de": "Karte",
        "altLabel@de": "Plastikgeld",
    }
    assert links(project) == {
        ("DebitCard", "isSubFeatureOf", "Card"),
        ("ATMCard", "isSubFeatureOf", "Card"),
        ("ATMCard", "relatesTo", "DebitCard"),
    }


def test_all_of_an_owl_ontology_is_used_or_accounted_for(project, write):
    report = project.import_(write("cards.ttl", HEAD + OWL), kind="ontology")
    assert (report.read, list(features(project))) == (5, ["Card", "Chip", "SmartCard"])
    assert links(project) == {
        ("SmartCard", "isSubFeatureOf", "Card"),
        ("SmartCard", "requires", "Chip"),
        ("Chip", "isPartOf", "Card"),
    }
    assert [f"{where}: {why}".removeprefix("cards.ttl, ") for where, why in report.skipped] == [
        "Product: it is only mentioned here, and is defined in http://example.org/bank/",
        "Stripe: it is deprecated",
        "Chip: no link is made to Stripe: it is deprecated",
        "Card: nothing is called http://example.org/bank/Product",
    ]
    assert report.notes == [
        "Imported ontologies are not fetched (1): file:///elsewhere.owl",
        "Left out because they are not named classes: individuals (1), properties (1)",
        "Restrictions and statements that fit no relation (2): issuer (1), requires (1)",
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_a_broader_term_in_another_ontology_resolves_in_either_order(project, write, order):
    bank = "bank:Product a owl:Class . bank:product a owl:Class . bank:Loan a owl:Class ."
    for path in [write("cards.ttl", HEAD + OWL), write("bank.ttl", HEAD + bank)][::order]:
        project.import_(path, kind="ontology")
    assert ("Card", "isSubFeatureOf", "Product") in links(project)


def test_a_cycle_in_the_hierarchy_is_reported(project, write):
    cycle = (
        ":A skos:broader :B . :B skos:broader :C . :C skos:broader :A . :D skos:broader :A, :D ."
    )
    report = project.import_(write("cycle.ttl", HEAD + cycle), kind="ontology")
    assert report.notes == ["The hierarchy has a cycle, which is kept: A, B, C"]
    assert [problem.why for problem in report.skipped] == ["D cannot be linked to itself"]


def test_a_term_that_is_deprecated_later_retires_and_keeps_its_decisions(bank, write):
    bank.import_(write("cards.ttl", HEAD + SKOS), kind="ontology")
    bank.link("R-2", "refersTo", "DebitCard")
    report = bank.import_(write("cards.ttl", HEAD + SKOS + ":DebitCard owl:deprecated true ."))
    assert (report.retired, bank.links(relation="refersTo")) == (1, [])
    bank.import_(write("cards.ttl", HEAD + SKOS))
    assert [link.target for link in bank.links(status="approved")] == ["DebitCard"]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_entities_that_abbreviate_namespaces_are_read(project, write, encoding):
    unused = '<!-- <!ENTITY c "http://example.org/other#"> -->'
    project.import_(write("cards.owl", xml(unused, encoding=encoding)), kind="ontology")
    card = features(project)["Card"]
    assert (card.part, card.text("name")) == ("http://example.org/cards#", "Carte à puce")


def test_a_file_that_builds_on_the_core_is_an_extension(write):
    assert rdf_kind(write("a.ttl", HEAD + ":Goal rdfs:subClassOf rg:Requirement .")) == "extension"
    assert rdf_kind(write("b.ttl", HEAD + ":Goal skos:closeMatch rg:Requirement .")) == "ontology"


CHAIN = {f"t{n}": f"t{n + 1}:x" for n in range(50_000)}
REFUSED = {
    "external entity": (xml('<!ENTITY e SYSTEM "notes.txt">', "&e;"), "entity e is not a plain"),
    "nested entity": (xml('<!ENTITY e "&c;&c;">', "&e;"), "line 2: the entity e is not a plain"),
    "parameter entity": (xml('<!ENTITY % e "x">'), "entity e is not a plain"),
    "large entity": (xml(f'<!ENTITY e "{"x" * 50_000}">', "&e;" * 50_000), "too large"),
    "default attribute": (xml('<!ATTLIST owl:Class a CDATA "&c;">'), "may only abbreviate"),
    "external DOCTYPE": (xml().replace(b"RDF [", b'RDF SYSTEM "a.dtd" ['), "a.dtd, and nothing"),
    "remote context": ('{"@context": ["context.jsonld"]}', "context.jsonld, and nothing is ever"),
    "imported context": ('{"@context": {"@import": "a.jsonld"}}', "a.jsonld, and nothing is ever"),
    "chained context": (json.dumps({"@context": CHAIN}), "terms built on others"),
    "deep XML": (xml(label="<a>" * 50_000 + "</a>" * 50_000), "deeper than the limit of 100"),
    "deep JSON": ('{"urn:a":' * 50_000 + "1" + "}" * 50_000, "deeper than the limit of 100"),
    "deep Turtle": (HEAD + ":a :b <<( " * 50_000 + ":a :b 1" + " )>>" * 50_000, "deeper than"),
    "cut XML": (xml().partition(b"</owl:Class>")[0], "line 7: the file is cut short .* RDF/XML"),
    "cut Turtle": (HEAD + ':A skos:prefLabel "Ca', "line 6: the file is cut short .* end of file"),
    "cut JSON": ('{"@id": "urn:a",\n"urn:b": [', "line 2: the file is cut short .* JSON-LD"),
    "OWL/XML": ('<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "OWL/XML, not .* Save as"),
    "functional": ("# Cards\nPrefix(:=<urn:a#>)\nOntology()", "functional.* Save as"),
    "web page": ("<!DOCTYPE html>\n<html><body>Not found", "this is XML, not RDF/XML"),
    "no terms": (HEAD + ':a rdfs:label "A" .', "no named class and no SKOS concept"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_faulty_file_is_refused_with_the_cause(project, write, fault):
    content, message = REFUSED[fault]
    with pytest.raises(ReqgraphError, match=rf"cards\.owl.*{message}"):
        project.import_(write("cards.owl", content), kind="ontology")
    assert not project.exists()
