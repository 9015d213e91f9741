import io
import json
import zipfile

import pytest

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.kinds import load
from reqgraph.ontology.schema import read_schema
from reqgraph.progress import silent

NAMESPACES = 'xmlns="http://www.omg.org/spec/ReqIF/20110401/reqif.xsd" xmlns:x="http://www.w3.org/1999/xhtml"'
NAMES = ["ReqIF.ForeignID", "ReqIF.ChapterName", "ReqIF.Text", "ReqIF.ForeignCreatedBy", "Wording"]
ATTRIBUTES = "".join(
    f'<ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="{name}" LONG-NAME="{name}"/>' for name in NAMES
)


def ref(holder, tag, target):
    return f"<{holder}><{tag}-REF>{target}</{tag}-REF></{holder}>"


def rich(name, markup):
    defined = ref("DEFINITION", "ATTRIBUTE-DEFINITION-XHTML", name)
    value = f"<THE-VALUE><x:div>{markup}</x:div></THE-VALUE>"
    return f"<ATTRIBUTE-VALUE-XHTML>{value}{defined}</ATTRIBUTE-VALUE-XHTML>"


def choice(name, *values):
    chosen = "".join(f"<ENUM-VALUE-REF>{value}</ENUM-VALUE-REF>" for value in values)
    defined = ref("DEFINITION", "ATTRIBUTE-DEFINITION-ENUMERATION", name)
    tag = "ATTRIBUTE-VALUE-ENUMERATION"
    return f"<{tag}>{defined}<VALUES>{chosen}</VALUES></{tag}>"


def thing(identifier, text="", *, key="", chapter="", more="", kind="Object"):
    named = {"ReqIF.ForeignID": key, "ReqIF.ChapterName": chapter, "ReqIF.Text": text}
    values = "".join(rich(name, value) for name, value in named.items() if value) + more
    typed = ref("TYPE", "SPEC-OBJECT-TYPE", kind)
    return f'<SPEC-OBJECT IDENTIFIER="{identifier}"><VALUES>{values}</VALUES>{typed}</SPEC-OBJECT>'


def entry(target, *children):
    inner = f"{ref('OBJECT', 'SPEC-OBJECT', target)}<CHILDREN>{''.join(children)}</CHILDREN>"
    return f'<SPEC-HIERARCHY IDENTIFIER="at-{target}">{inner}</SPEC-HIERARCHY>'


def module(name, *entries, values=""):
    inner = f"<VALUES>{values}</VALUES><CHILDREN>{''.join(entries)}</CHILDREN>"
    return f'<SPECIFICATION IDENTIFIER="{name}-1" LONG-NAME="{name}">{inner}</SPECIFICATION>'


def relation(source, kind, target):
    ends = ref("SOURCE", "SPEC-OBJECT", source) + ref("TARGET", "SPEC-OBJECT", target)
    typed = ref("TYPE", "SPEC-RELATION-TYPE", kind)
    return f'<SPEC-RELATION IDENTIFIER="{source}-{target}">{ends}{typed}</SPEC-RELATION>'


def reqif(*things, modules="", relations="", attributes=ATTRIBUTES, datatypes=""):
    return f"""<REQ-IF {NAMESPACES}><CORE-CONTENT><REQ-IF-CONTENT>
<DATATYPES>{datatypes}</DATATYPES>
<SPEC-TYPES><SPEC-OBJECT-TYPE IDENTIFIER="Object" LONG-NAME="Object">
<SPEC-ATTRIBUTES>{attributes}</SPEC-ATTRIBUTES></SPEC-OBJECT-TYPE></SPEC-TYPES>
<SPEC-OBJECTS>{"".join(things)}</SPEC-OBJECTS>
<SPEC-RELATIONS>{relations}</SPEC-RELATIONS>
<SPECIFICATIONS>{modules}</SPECIFICATIONS>
</REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>"""


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.fixture
def read(write):
    def read(content, name="spec.reqif", **mapping):
        return load(write(name, content), "reqif", "spec", read_schema(), mapping, silent)

    return read


def rows(batch):
    return [(n.kind, n.id, n.text("title"), n.text("text")) for n in batch.nodes]


def outline(batch):
    keys = {node.uri: node.id for node in batch.nodes}
    return [(keys[link.source], keys[link.target]) for link in batch.links]


def links(project):
    return {(link.source, link.relation, link.target) for link in project.links()}


def test_a_doors_module_keeps_its_keys_headings_and_order_but_no_names(read, capsys, caplog):
    author = rich("ReqIF.ForeignCreatedBy", "Ada Byron") + rich("Wording", "final")
    prefix = '<ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="p" LONG-NAME="ReqIF.Prefix"/>'
    batch = read(
        reqif(
            thing("b", "The brake shall hold.", key="7", more=author),
            thing("a", key="1", chapter="Brakes"),
            modules=module("Vehicle", entry("a", entry("b")), values=rich("p", "VEH-")),
            attributes=ATTRIBUTES + prefix,
        )
    )
    assert rows(batch) == [
        ("Section", "VEH-1", "Brakes", ""),
        ("Requirement", "VEH-7", "", "The brake shall hold."),
    ]
    assert outline(batch) == [("VEH-7", "VEH-1")]
    assert (batch.nodes[1].part, batch.nodes[1].text("columns")) == (
        "Vehicle",
        '{"Wording":"final"}',
    )
    assert "text = 'ReqIF.Text'" in batch.notes[0] and "ForeignCreatedBy" in batch.notes[1]
    assert capsys.readouterr() == ("", "") and not caplog.records


def test_a_polarion_work_item_with_only_a_title_is_no_heading(read):
    batch = read(
        reqif(
            thing("a", chapter="Doors", kind="Heading"),
            thing("b", chapter="Lock at speed"),
            thing("c", "Pull the handle.", chapter="Opening", kind="Test Case"),
        )
    )
    assert [kind for kind, *_ in rows(batch)] == ["Section", "Requirement", "TestCase"]


def test_without_any_text_the_titled_leaves_are_the_requirements(read):
    things = thing("a", chapter="Standards"), thing("b", chapter="ISO 26262")
    batch = read(reqif(*things, modules=module("M", entry("a", entry("b")))))
    assert rows(batch) == [("Section", "a", "Standards", ""), ("Requirement", "b", "", "ISO 26262")]
    assert "no object has a text" in batch.notes[-1]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("The\n    <x:b>pump</x:b> <!-- why? -->stops &amp; cools.", "The pump stops & cools."),
        ("<x:p>One<x:br/>two</x:p>\n  <x:p>three</x:p>", "One\ntwo\nthree"),
        (
            "Modes:<x:ol><x:li>on<x:ul><x:li>eco</x:li></x:ul></x:li> <x:li>off</x:li></x:ol>",
            "Modes:\n1. on\n  - eco\n2. off",
        ),
        (
            "<x:table><x:tbody><x:tr><x:th>Mode</x:th><x:th>W</x:th></x:tr>"
            "<x:tr><x:td><x:p>eco</x:p></x:td><x:td>5</x:td></x:tr></x:tbody></x:table>",
            "Mode | W\neco | 5",
        ),
        ('See <x:object data="files/plan.png">no viewer</x:object>.', "See [embedded: plan.png]."),
        ("<x:del>5</x:del> 10<x:sup>3</x:sup> Pa", "[struck out: 5] 10^3 Pa"),
        ("<x:pre>if hot:\n  stop</x:pre>", "if hot:\n  stop"),
    ],
)
def test_rich_text_reads_as_it_looked(read, markup, text):
    assert read(reqif(thing("a", markup))).nodes[0].text("text") == text


def test_enumerations_are_read_by_name_with_their_defaults(read):
    labels = "".join(
        f'<ENUM-VALUE IDENTIFIER="e{at}" LONG-NAME="{name}"/>'
        for at, name in enumerate(["Draft", "EU", "US", "Heading"])
    )
    tag = "ATTRIBUTE-DEFINITION-ENUMERATION"
    batch = read(
        reqif(
            thing("a", "Lights", more=choice("t", "e3")),
            thing("b", "Dim at night.", more=choice("m", "e1", "e2")),
            datatypes="<DATATYPE-DEFINITION-ENUMERATION>"
            f"<SPECIFIED-VALUES>{labels}</SPECIFIED-VALUES></DATATYPE-DEFINITION-ENUMERATION>",
            attributes=f'{ATTRIBUTES}<{tag} IDENTIFIER="m" LONG-NAME="Markets"/>'
            f'<{tag} IDENTIFIER="t" LONG-NAME="Object Type"/><{tag} IDENTIFIER="s" '
            f'LONG-NAME="Status"><DEFAULT-VALUE>{choice("s", "e0")}</DEFAULT-VALUE></{tag}>',
        )
    )
    heading, lights = batch.nodes
    assert (heading.kind, heading.text("title")) == ("Section", "Lights")
    assert lights.text("state") == "Draft"
    assert json.loads(lights.text("columns")) == {"Markets": "EU, US"}


def test_an_unknown_text_attribute_is_guessed_and_can_be_named(read):
    more = rich("Lage", "vorn links") + rich("Inhalt", "Die Tür muss schließen.")
    content = reqif(thing("a", more=more), attributes="")
    guessed = read(content)
    assert rows(guessed) == [("Requirement", "a", "", "Die Tür muss schließen.")]
    assert "a guess" in guessed.notes[0]
    assert read(content, text="lage").nodes[0].text("text") == "vorn links"
    with pytest.raises(ReqgraphError, match=r"no attribute 'Body' .* are 'Inhalt', 'Lage'"):
        read(content, text="Body")
    with pytest.raises(ReqgraphError, match="unknown field txet"):
        read(content, txet="Lage")


def test_every_object_is_read_once_wherever_it_stands(read):
    batch = read(
        reqif(
            *(thing(name, f"Text {name}.") for name in "abcd"),
            thing("empty"),
            '<SPEC-OBJECT IDENTIFIER="untyped"/>',
            modules=module("One", entry("a", entry("gone", entry("empty", entry("b")))))
            + module("Two", entry("b"), entry("c"), "<SPEC-HIERARCHY/>"),
        )
    )
    places = [(node.id, node.part) for node in batch.nodes]
    assert places == [("a", "One"), ("b", "One"), ("c", "Two"), ("d", "")]
    assert outline(batch) == [("b", "a")] and batch.read == 6
    assert [why for _, why in batch.problems] == [
        "the SPEC-OBJECT lacks a part that it needs",
        "the outline points at gone, which is no object here",
        "empty has no text",
        "the outline points at nothing, which is no object here",
    ]


def test_an_object_that_doors_marks_as_deleted_is_left_out(read):
    flag = '<ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="d" LONG-NAME="ReqIF.ForeignDeleted"/>'
    things = thing("a", "Old.", more=rich("d", "true")), thing("b", "New.", more=rich("d", "false"))
    batch = read(reqif(*things, attributes=ATTRIBUTES + flag))
    assert [node.id for node in batch.nodes] == ["b"]
    assert batch.problems == [("spec.reqif, line 5", "a is marked as deleted")]


def test_links_mean_what_their_type_says_and_wait_for_a_missing_end(project, write):
    stated = [("a", "is refined by", "b"), ("a", "Mystery", "c"), ("c", "satisfies", "later")]
    content = reqif(
        *(thing(name, f"Text {name}.") for name in "abc"),
        relations="".join(relation(*link) for link in stated),
    )
    report = project.import_(write("a.reqif", content), kind="reqif")
    assert report.skipped == [("a.reqif, line 6", "nothing is called later")]
    project.import_(write("b.reqif", reqif(thing("later", "Arrives."))), kind="reqif")
    assert links(project) == {
        ("b", "refines", "a"),
        ("a", "relatesTo", "c"),
        ("c", "refines", "later"),
    }


def test_an_archive_gives_all_its_files_and_the_links_between_them(project, write):
    members = {
        "sys.reqif": reqif(thing("a", "Stop.", key="SYS-1")),
        "sub/sw.ReqIF": reqif(
            thing("b", "Brake.", key="SW-1"), relations=relation("b", "refines", "a")
        ),
        "plan.png": b"\x89PNG",
    }
    assert project.import_(write("all.reqifz", zipped(members)), kind="reqif").read == 2
    assert links(project) == {("SW-1", "refines", "SYS-1")}


def test_a_requirement_that_implements_another_refines_it(project, write):
    things = thing("SYS-1", "Stop."), thing("SW-1", "Brake.")
    content = reqif(*things, relations=relation("SW-1", "implements", "SYS-1"))
    project.import_(write("a.reqif", content))
    assert links(project) == {("SW-1", "refines", "SYS-1")}


def test_a_reworded_object_without_a_key_is_the_same_requirement(project, write):
    project.import_(write("a.reqif", reqif(thing("_9f", "Stop in 2 s."))), kind="reqif")
    report = project.import_(write("a.reqif", reqif(thing("_9f", "Halt at once."))))
    assert (report.added, report.changed, report.retired) == (0, 1, 0)


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1", "windows-1252", "utf-8-sig"])
def test_any_declared_encoding_and_any_prefix(read, encoding):
    content = reqif(thing("a", "Tür zu.")).replace("xmlns=", "xmlns:r=").replace("<x:", "<!x:")
    content = content.replace("</x:", "<!/x:").replace("</", "<!/r:").replace("<", "<r:")
    declared = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>'
    data = (declared + content.replace("<r:!", "<")).encode(encoding)
    assert rows(read(data)) == [("Requirement", "a", "", "Tür zu.")]


def nested(depth):
    return entry("a", nested(depth - 1)) if depth else ""


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
FAULTS = {
    "line 1: the XML is cut short": "",
    "line 5: the XML is cut short": reqif(thing("a", "Stop."))[:-200],
    "line 1: this is not ReqIF. It starts with <html>": "<html/>",
    "declares entities": f'<!DOCTYPE REQ-IF [<!ENTITY e0 "ha">{LAUGHS}]>'
    + reqif(thing("a", "&e12;")),
    "line 7: items nest deeper": reqif(thing("a", "Stop."), modules=module("M", nested(110))),
    "line 5: elements nest deeper": reqif(thing("a", "<x:b>" * 5000 + "</x:b>" * 5000)),
    "no .reqif file in it": zipped({"notes.txt": "Hello"}),
    "is cut short or damaged": zipped({"a.reqif": reqif()})[:-30],
    "holds nothing to import": reqif(),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(read, cause):
    with pytest.raises(ReqgraphError, match=rf"spec\.reqif.*{cause}"):
        read(FAULTS[cause])
