import zipfile
from importlib.resources import files

import pytest
import xmlschema
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from reqif.parser import ReqIFParser

from reqgraph import Project
from reqgraph.errors import ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.exports.specification import specification
from reqgraph.kg.stores import open_store
from reqgraph.loaders.items import Items
from reqgraph.ontology.schema import read_schema
from reqgraph.project.sources.importing import Loaded, import_sources

EXTENSION = """
@prefix : <urn:example:safety#> .
@prefix rg: <urn:reqgraph:core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <https://schema.org/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:CrashTrial a owl:Class ; rdfs:subClassOf rg:TestCase .
:SafetyGoal a owl:Class ; rdfs:subClassOf rg:Requirement .
:satisfiesGoal a owl:ObjectProperty ; rdfs:subPropertyOf rg:requirementRelation .
:points a owl:DatatypeProperty ; schema:domainIncludes rg:Requirement ; rdfs:range xsd:integer .
:rate a owl:DatatypeProperty ; schema:domainIncludes rg:Requirement ; rdfs:range xsd:double .
:vital a owl:DatatypeProperty ; schema:domainIncludes rg:Requirement ; rdfs:range xsd:boolean .
"""


@pytest.fixture(scope="module")
def xsd():
    return xmlschema.XMLSchema(str(files("reqif") / "reqif_schema/reqif.xsd"), allow="local")


def store(project, items):
    loaded = Loaded(items.source, True, "reqif", items.source, {}, items.batch())
    open_store(project.folder, None).write(
        lambda transaction: import_sources(Editor(transaction), [loaded], replace=False)
    )


def held(project):
    """Each document's items in order, and the facts between them by their places."""
    spec = open_store(project.folder, None).read(specification)
    places, documents = {}, {}
    for source, part, nodes in spec.documents:
        name = part or source
        places |= {node.uri: f"{name} {at}" for at, node in enumerate(nodes)}
        documents[name] = [(n.kind, n.id, {**n.properties, "row": 0}) for n in nodes]
    facts = set()
    for link in spec.links:
        ends = [places.get(uri, spec.ends[uri].id) for uri in (link.source, link.target)]
        symmetric = link.relation in ("relatesTo", "conflictsWith", "similarTo", "complements")
        facts.add((link.relation, *(sorted(ends) if symmetric else ends)))
    return documents, facts


def again(project, name="out.reqif", first=None):
    path = project.folder.parent / name
    project.export(path)
    other = Project(path.with_name(".other"))
    if first:
        other.import_(first[0], kind=first[1])
    other.import_(path, kind="reqif")
    return other


@pytest.mark.parametrize("name", ["out.reqif", "out.reqifz"])
def test_the_demo_comes_back_with_its_facts_and_without_its_proposals(demo, tmp_path, name, xsd):
    approved, *waiting = demo.links(status="proposed", relation="implementedBy")
    demo.approve(approved.id)
    other = again(demo, name, (tmp_path / "code", "code"))
    assert held(other) == held(demo)
    facts = {(link.source, link.target) for link in other.links()}
    assert (approved.source, approved.target) in facts
    assert waiting and not facts & {(link.source, link.target) for link in waiting}
    path = tmp_path / name
    xsd.validate(zipfile.ZipFile(path).read("out.reqif") if name.endswith("z") else str(path))


def test_other_tools_find_the_usual_attributes_and_outline(project, tmp_path):
    items = Items("car", read_schema(), {})
    brakes = items.add("", "Section", {"id": "1", "title": "Brakes"})
    fields = {"id": "R-1", "title": "Stop", "text": "If v < 5\nstop.", "state": "Draft"}
    items.add("", "Requirement", fields, {"Status": "old"}, under=brakes)
    store(project, items)
    project.export(tmp_path / "car.reqif")
    content = ReqIFParser.parse(str(tmp_path / "car.reqif")).core_content.req_if_content
    names = {
        attribute.identifier: attribute.long_name
        for kind in content.spec_types[:2]
        for attribute in kind.attribute_definitions
    }
    assert [
        {names[a.definition_ref]: a.value_stripped_xhtml or a.value for a in found.attributes}
        for found in content.spec_objects
    ] == [
        {"ReqIF.ForeignID": "1", "ReqIF.ChapterName": "<div>Brakes</div>"},
        {
            "ReqIF.ForeignID": "R-1",
            "ReqIF.Name": "<div>Stop</div>",
            "ReqIF.Text": "<div>If v &lt; 5<br/>stop.</div>",
            "Status": "Draft",
            "Status (column)": "old",
        },
    ]
    (top,) = content.specifications[0].children
    assert top.children[0].spec_object == content.spec_objects[1].identifier
    assert not content.spec_relations


def test_identifiers_outlast_a_rewording_and_a_new_order(project, write, tmp_path):
    def identifiers(table):
        project.import_(write("reqs.csv", table))
        project.export(tmp_path / "out.reqif")
        return etree.parse(tmp_path / "out.reqif").xpath(
            "//*[local-name()='SPEC-OBJECT']/@IDENTIFIER"
        )

    first, second = identifiers("id,text\nA,Stop.\nB,Go.\n")
    assert identifiers("id,text\nB,Go fast.\nA,Stop.\n") == [second, first]


def test_own_classes_properties_and_relations_come_back(project, write, tmp_path, xsd):
    extension = write("safety.ttl", EXTENSION)
    project.import_(extension, kind="extension")
    items = Items("goals", read_schema(EXTENSION), {})
    numbers = {"points": "-3", "rate": "1e-9", "vital": "no"}
    goal = items.add("", "SafetyGoal", {"id": "G", "text": "Harm nobody.", **numbers})
    items.link("", items.add("", "Requirement", {"text": "Stop."}), "satisfiesGoal", goal)
    items.link("", goal, "verifiedBy", items.add("", "CrashTrial", {"id": "T", "text": "Hit it."}))
    store(project, items)
    assert held(again(project, first=(extension, "extension"))) == held(project)
    xsd.validate(str(tmp_path / "out.reqif"))

    plain = Project(tmp_path / ".plain")
    report = plain.import_(tmp_path / "out.reqif", kind="reqif")
    assert report.nodes == {"Requirement": 2, "TestCase": 1}
    assert any("SafetyGoal is no class here" in note for note in report.notes)
    assert '"points":"-3"' in held(plain)[0]["goals"][0][2]["columns"]


def test_a_link_to_code_waits_for_the_code(bank, tmp_path):
    bank.link("R-2", "implementedBy", "CardFreezer")
    other = again(bank)
    assert other.links() == []
    other.import_(tmp_path / "src")
    assert [(link.source, link.target) for link in other.links()] == [("R-2", "cards.CardFreezer")]


def test_a_link_from_a_feature_comes_back_too(project):
    domain, items = Items("domain", read_schema(), {}), Items("reqs", read_schema(), {})
    domain.add("", "Feature", {"id": "Braking", "name": "Braking"})
    items.link("", "Braking", "relatesTo", items.add("", "Requirement", {"text": "Go."}))
    store(project, domain)
    store(project, items)
    other = again(project)
    store(other, domain)
    assert held(other)[1] == {("relatesTo", "Braking", "reqs 0")}


def test_a_character_that_xml_lacks_names_its_item(project, tmp_path):
    items = Items("reqs.csv", read_schema(), {})
    items.add("", "Requirement", {"id": "R-1", "text": "The bell \x07 rings."})
    store(project, items)
    with pytest.raises(ReqgraphError, match=r"R-1 in reqs.csv: its 'text' .* U\+0007"):
        project.export(tmp_path / "out.reqif")
    assert not (tmp_path / "out.reqif").exists()


WORDS = st.text(
    st.sampled_from("ab <&>\"'\n\r\t]é\xa0\x85\u2028😀") | st.characters(categories=["L", "Z"]),
    min_size=1,
    max_size=12,
)
HEADINGS = st.sampled_from(["Status", "ID", "Type", "Owner", "ReqIF.Text", "text", "refines"])
ITEM = st.tuples(
    st.sampled_from(["Requirement", "TestCase", "Section"]),
    st.sampled_from(["System", "Tests <&>"]),
    st.fixed_dictionaries(
        {"id": st.sampled_from(["", "R-1", "r-1"]) | WORDS, "text": WORDS},
        optional=dict.fromkeys(["title", "rationale", "priority", "state"], WORDS),
    ),
    st.dictionaries(HEADINGS | WORDS, st.just("Heading") | WORDS, max_size=3),
)
RELATIONS = st.just("isPartOf") | st.sampled_from(read_schema().below("traceRelation"))
LINK = st.tuples(st.integers(0, 7), RELATIONS, st.integers(0, 7))


@given(drawn=st.lists(ITEM, min_size=1, max_size=8), links=st.lists(LINK, max_size=20))
def test_any_specification_is_valid_and_comes_back_whole(tmp_path_factory, xsd, drawn, links):
    folder = tmp_path_factory.mktemp("trip")
    project, items = Project(folder / ".reqgraph"), Items("spec", read_schema(), {})
    nodes = [items.add("", "Requirement", {"text": "Stop."}, part="System")]
    nodes += [items.add("", kind, *values, part=part) for kind, part, *values in drawn]
    for start, relation, end in links:
        items.link("", nodes[start % len(nodes)], relation, nodes[end % len(nodes)])
    store(project, items)
    assert held(again(project)) == held(project)
    xsd.validate(str(folder / "out.reqif"))
