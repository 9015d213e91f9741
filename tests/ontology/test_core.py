import shutil

import owlready2
import pytest
from rdflib import OWL, RDF, RDFS, SKOS, Graph, Namespace

from reqgraph import ReqgraphError
from reqgraph.ontology.schema import CORE, read_schema

RG = Namespace("urn:reqgraph:core#")
CLASSES = """Requirement ProposedRequirement Section TestCase CodeUnit CodeClass CodeFile App Review
Service Feature Risk Pattern Quality Intent Source Run Decision OntologyChange Retired Resource"""
RELATIONS = """dependsOn requires triggers calls refines isPartOf conflictsWith similarTo
complements relatesTo verifiedBy implementedBy definedIn extends uses reviewOf derivedFrom
hasFeature isSubFeatureOf refersTo hasRisk hasPattern hasQuality hasIntent"""


@pytest.fixture(scope="module")
def core():
    return Graph().parse(CORE)


def test_every_term_is_labelled_and_defined(core):
    terms = {term for term in core.subjects(RDF.type) if term.startswith(RG)}
    assert {RG[name] for name in (CLASSES + " " + RELATIONS).split()} <= terms
    assert [t for t in terms if not core.value(t, RDFS.label)] == []
    assert [t for t in terms if not core.value(t, SKOS.definition)] == []


@pytest.mark.parametrize("name", RELATIONS.split())
def test_a_relation_has_a_domain_a_range_and_a_way_back(core, name):
    assert core.value(RG[name], RDFS.domain) and core.value(RG[name], RDFS.range)
    symmetric = (RG[name], RDF.type, OWL.SymmetricProperty) in core
    assert symmetric != ((None, OWL.inverseOf, RG[name]) in core)


def test_every_decidable_relation_has_a_twin_that_implies_no_fact(core):
    schema = read_schema()
    facts = {RG[name] for name in schema.below("relation")}
    for name in schema.below("traceRelation"):
        twin = schema.relations[name].twin
        assert twin == "proposed" + name[0].upper() + name[1:]
        assert facts.isdisjoint(core.transitive_objects(RG[twin], RDFS.subPropertyOf))


def test_the_schema_follows_the_axioms():
    schema = read_schema()
    assert schema.classes["CodeClass"].labels == ("CodeClass", "CodeUnit", "Resource")
    assert set(schema.below("dependsOn")) == {"dependsOn", "requires", "triggers", "calls"}
    assert schema.relations["requires"].ends == {("Requirement",) * 2, ("Feature",) * 2}


@pytest.mark.parametrize(
    ("spelling", "reading"),
    [
        ("IMPLEMENTED_BY", ("implementedBy", False)),
        ("is implemented by", ("implementedBy", False)),
        ("Implements", ("implementedBy", True)),
        ("part of", ("isPartOf", False)),
        ("blocks", ("requires", True)),
    ],
)
def test_a_relation_is_read_as_people_spell_it(spelling, reading):
    assert read_schema().read_relation(spelling) == reading


def test_a_twin_cannot_be_declared():
    with pytest.raises(ReqgraphError, match="not a relation"):
        read_schema().read_relation("proposedImplementedBy")


def reason(triples, folder):
    """The classes that HermiT finds impossible; it raises if the whole is inconsistent."""
    if not shutil.which("java"):
        pytest.skip("HermiT needs Java")
    path = folder / "reasoned.nt"
    path.write_text(triples, encoding="utf-8")
    world = owlready2.World()
    world.get_ontology(path.as_uri()).load(format="ntriples")
    assert world[str(RG.Requirement)] in world.classes()
    owlready2.sync_reasoner_hermit(world, debug=0)
    return list(world.inconsistent_classes())


def test_hermit_accepts_the_core(core, tmp_path):
    assert reason(core.serialize(format="nt"), tmp_path) == []


@pytest.fixture
def exported(demo, tmp_path, write):
    """The demo with links in every state, a retired requirement and a poset."""
    first, second, *_ = demo.links(status="proposed")
    demo.approve(first.id)
    demo.reject(second.id)
    rows = (tmp_path / "requirements.csv").read_text().splitlines(keepends=True)
    demo.import_(write("requirements.csv", "".join(r for r in rows if "AUTH-2," not in r)))
    demo.poset(tmp_path / "poset.svg")
    demo.export(tmp_path / "demo.nt")
    return (tmp_path / "demo.nt").read_text(encoding="utf-8")


def test_hermit_accepts_the_demo(exported, tmp_path):
    assert f"<{RG.retiredLink}> <urn:reqgraph:node" in exported
    assert reason(exported, tmp_path) == []


def test_hermit_catches_a_requirement_implemented_by_a_requirement(exported, demo, tmp_path):
    one, other, *_ = demo.requirements()
    planted = f"<{one.uri}> <{RG.implementedBy}> <{other.uri}> .\n"
    with pytest.raises(owlready2.OwlReadyInconsistentOntologyError):
        reason(exported + planted, tmp_path)
