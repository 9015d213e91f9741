import networkx
import owlready2
import pytest
import rdflib
from conftest import live_a_little
from rdflib.compare import isomorphic

RG = rdflib.Namespace("urn:reqgraph:core#")
SYNTAXES = {"ttl": "turtle", "nt": "nt", "jsonld": "json-ld", "rdf": "xml", "owl": "xml"}
BELL = 'id,text\nR-9,"Ring \x0b <twice> & wait."\n'


@pytest.mark.parametrize("suffix", SYNTAXES)
def test_another_library_reads_the_same_graph_in_every_syntax(bank, tmp_path, suffix):
    bank.link("R-1", "requires", "R-2", note="first\r\nsecond ")
    bank.export(tmp_path / "reference.nt")
    bank.export(tmp_path / f"graph.{suffix}")
    graph = rdflib.Graph().parse(tmp_path / f"graph.{suffix}", format=SYNTAXES[suffix])
    assert [str(note) for note in graph.objects(None, RG.note)] == ["first\r\nsecond "]
    assert (RG.requires, rdflib.RDFS.subPropertyOf, RG.dependsOn) in graph
    reference = rdflib.Graph().parse(tmp_path / "reference.nt")
    assert len(graph) == len(reference)
    for each in (graph, reference):  # comparing the axioms' many blank nodes takes minutes
        each -= [t for t in each if any(isinstance(term, rdflib.BNode) for term in t)]
    assert isomorphic(graph, reference)


@pytest.mark.parametrize("suffix", [*SYNTAXES, "graphml"])
def test_an_unchanged_project_exports_the_same_bytes(bank, tmp_path, run, suffix):
    bank.export(tmp_path / f"monday.{suffix}")
    run("export", f"tuesday.{suffix}")
    assert len({path.read_bytes() for path in tmp_path.glob(f"*day.{suffix}")}) == 1


@pytest.mark.parametrize("suffix", ["owl", "nt"])
def test_owlready2_sees_the_classes_and_the_individuals(bank, tmp_path, write, suffix):
    bank.import_(write("bell.csv", BELL))
    bank.link("R-2", "implementedBy", "CardFreezer")
    bank.export(path := tmp_path / f"graph.{suffix}")
    world = owlready2.World()
    ontology = world.get_ontology(path.as_uri()).load()
    assert {"Requirement", "CodeClass", "Link"} <= {kind.name for kind in ontology.classes()}
    requirements = {r.id[0]: r for r in world[str(RG.Requirement)].instances()}
    assert sorted(requirements) == ["R-1", "R-2", "R-3", "R-9"]
    assert set(requirements.values()) < set(ontology.individuals())
    assert [code.id for code in requirements["R-2"].implementedBy] == [["cards.CardFreezer"]]
    assert requirements["R-9"].text[0].endswith(" <twice> & wait.")


def test_networkx_loads_the_graph_that_cypher_sees(demo, tmp_path, write):
    live_a_little(demo, tmp_path)
    demo.import_(write("bell.csv", BELL))
    demo.export(tmp_path / "graph.graphml")
    graph = networkx.read_graphml(tmp_path / "graph.graphml")
    nodes = {node["id"]: node for _, node in graph.nodes(data=True)}
    kinds = {node["class"] for node in nodes.values()}
    assert kinds >= {"Requirement", "CodeClass", "Review"} and not kinds & {"Source", "Run"}
    assert nodes["AUTH-2"]["labels"] == ":Retired:Resource"
    assert (nodes["R-9"]["label"], nodes["R-9"]["row"]) == ("R-9", 2)
    assert nodes["R-9"]["text"] == "Ring \ufffd <twice> & wait."
    code = nodes["bank.audit.AuditLog"]
    assert (code["label"], code["test"], "document" in code) == ("AuditLog", False, False)
    edges = [edge for *_, edge in graph.edges(data=True)]
    guesses = {e["id"]: e["score"] for e in edges if e["label"].startswith("PROPOSED_")}
    assert guesses == {link.id: link.score for link in demo.links(status="proposed")}
    assert {e["status"] for e in edges if e["label"] == "IMPLEMENTED_BY"} <= {
        "declared",
        "approved",
    }
    assert "rejected" not in {edge["status"] for edge in edges}
