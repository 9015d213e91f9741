"""The parsers that reqgraph wrote itself, each with a valid input in which § marks the places
where a fuzzer puts text."""

import io
import zipfile
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from reqgraph import ReqgraphError
from reqgraph.kg.neo4j.guard import check_cypher
from reqgraph.kg.query.sparql import _bind
from reqgraph.kg.query.spelling import unknown_names
from reqgraph.loaders.kinds import load
from reqgraph.ontology.schema import read_schema
from reqgraph.progress import silent
from reqgraph.project.answers.checking import BASELINE
from reqgraph.project.files import as_json
from reqgraph.project.ledger.entries import read_entries
from reqgraph.services import estimates, statement
from reqgraph.services.check.findings import Known


class Parser(NamedTuple):
    read: Callable
    sample: str

    def filled(self, place, text):
        parts = self.sample.split("§")
        return "".join(parts[: place + 1]) + text + "".join(parts[place + 1 :])

    @property
    def places(self):
        return range(self.sample.count("§"))

    def attempt(self, text, folder):
        """What it gives must be fit to store."""
        with suppress(ReqgraphError):
            as_json(self.read(text, folder))


def reader(name, kind, pack=str.encode):
    def read(text, folder):
        (path := folder / name).write_bytes(pack(text))
        batch = load(path, kind, name, read_schema(), {}, silent)
        return batch.nodes, batch.mentions, batch.problems, batch.notes

    return read


def docx(text):
    body, _, numbering = text.partition("¶")
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        main = '<Relationship Type="/officeDocument" Target="word/document.xml"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        archive.writestr(
            "word/document.xml", f"<w:document {space}><w:body>{body}</w:body></w:document>"
        )
        archive.writestr("word/numbering.xml", f"<w:numbering {space}>{numbering}</w:numbering>")
    return packed.getvalue()


def cypher(text, _):
    return unknown_names(read_schema(), "cypher", text), check_cypher(text)


def sparql(text, _):
    return unknown_names(read_schema(), "sparql", text), _bind(text, {"key": 'a "b"'})


def wording(text, _):
    return statement.parse(text), statement.ears(text), statement.faults(text)


def amount(text, _):
    size = estimates.size(text)
    assert size is None or 0 <= size < float("inf")
    return estimates.amount(text), estimates.heading_key(text)


STRICTDOC = """[DOCUMENT]
TITLE: Bank§

[[SECTION]]
TITLE: Cards

[REQUIREMENT]
UID: R-1§
§STATEMENT: >>>
The customer shall §freeze a card.
<<<
RELATIONS:
- TYPE: Parent
  VALUE: R-2
  ROLE: Refines§

[[/SECTION]]
§"""
MARKDOWN = """# 1 Requirements§

§REQ-1: The customer shall §freeze a card.

Rationale: §Cards get lost.
Depends on: REQ-2§

- §The app shall show:
  1. the balance

| ID | Requirement§ |
| --- | --- |
| REQ-2 | The app shall §sign in. |

<div>§<table><tr><td>ID</td><td>Requirement</td></tr>§</table></div>
"""
TEXT = """1. Requirements§
===============

§1.1 The customer shall freeze a card §within 2 s, and the app shall tell them of it
    at once. (M)
Priority: High§

As a customer
I want a statement§
"""
WORD = (
    '<w:p><w:pPr><w:outlineLvl w:val="0§"/></w:pPr><w:r><w:t>Requirements</w:t></w:r></w:p>§'
    '<w:p><w:pPr><w:numPr><w:ilvl w:val="0§"/><w:numId w:val="1"/></w:numPr></w:pPr>§'
    '<w:r><w:rPr><w:sz w:val="2§"/></w:rPr><w:t>The app shall §sign in.</w:t></w:r></w:p>'
    '<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="1§"/></w:tcPr><w:p/></w:tc>§</w:tr>§</w:tbl>'
    '¶<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1§"/>'
    '<w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%1.§"/></w:lvl></w:abstractNum>'
    '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
)
TABLE = """§Bank
ID,Text,Work Item Type,Depends on,Comment,Size§
R-1§,The customer shall §freeze a card.,Story,R-2§,Seen§,3
R-2,The app shall sign in.,Story§,,,5
§"""
REVIEWS = "Review,Rating,Date,Version\nIt crashes§,1§,2024-01-30§,2.1§\n§"
RISKS = "Risk ID,Description,Requirements,Likelihood,Impact\nK-1,Leak,R-1§,Likely§,4§\n§"
JSON = '{"issues": [{"key": "R-1§", "fields": {"summary": "Sign in§", "a§": [1§]}}§]}'
REQIF = """<REQ-IF><CORE-CONTENT><REQ-IF-CONTENT><SPEC-TYPES>
<SPEC-OBJECT-TYPE IDENTIFIER="t" LONG-NAME="Requirement§"><SPEC-ATTRIBUTES>
<ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="x" LONG-NAME="ReqIF.Text"/>
<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="s§" LONG-NAME="Size§"/></SPEC-ATTRIBUTES>
</SPEC-OBJECT-TYPE></SPEC-TYPES>
<SPEC-OBJECTS><SPEC-OBJECT IDENTIFIER="a"><VALUES>§<ATTRIBUTE-VALUE-XHTML>
<DEFINITION><ATTRIBUTE-DEFINITION-XHTML-REF>x</ATTRIBUTE-DEFINITION-XHTML-REF></DEFINITION>
<THE-VALUE><div style="§">The app shall §<b>sign in</b>.<ul><li>§now</li></ul></div></THE-VALUE>
</ATTRIBUTE-VALUE-XHTML><ATTRIBUTE-VALUE-STRING THE-VALUE="3§"><DEFINITION>
<ATTRIBUTE-DEFINITION-STRING-REF>s</ATTRIBUTE-DEFINITION-STRING-REF></DEFINITION>
</ATTRIBUTE-VALUE-STRING></VALUES><TYPE><SPEC-OBJECT-TYPE-REF>t</SPEC-OBJECT-TYPE-REF></TYPE>
</SPEC-OBJECT>§</SPEC-OBJECTS></REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>"""
DECISIONS = (
    '{"reqgraph-decisions":1§}\n§{"source":{"file":"r.csv","key":"R-2§"§},"relation":"requires",'
    '"target":{"file":"r.csv","key":"R-1"},"verdict":"approved","by":"ann§",'
    '"at":"2030-01-01T09:00:00+00:00","basis":"5b§/0c"§}\n'
)
KNOWN = '{"reqgraph-baseline":1§}\n§{"rule":"untraced","about":"R-1§","digest":"5b"§}\n'

PARSERS = {
    "strictdoc": Parser(reader("a.sdoc", "strictdoc"), STRICTDOC),
    "markdown": Parser(reader("a.md", "markdown"), MARKDOWN),
    "text": Parser(reader("a.txt", "text"), TEXT),
    "word": Parser(reader("a.docx", "word", docx), WORD),
    "table": Parser(reader("a.csv", "table"), TABLE),
    "reviews": Parser(reader("a.csv", "reviews"), REVIEWS),
    "risks": Parser(reader("a.csv", "risks"), RISKS),
    "json": Parser(reader("a.json", "table"), JSON),
    "reqif": Parser(reader("a.reqif", "reqif"), REQIF),
    "cypher": Parser(cypher, "§MATCH (r:Requirement§) WHERE r.id = 'a§' RETURN r§"),
    "sparql": Parser(sparql, 'SELECT ?r { §?r rg:id $key ; rg:text "a§" }§'),
    "statement": Parser(wording, "§When a card is lost§, the app §shall §freeze it within 2§ s.§"),
    "decisions": Parser(lambda text, _: list(read_entries(text, "a")), DECISIONS),
    "baseline": Parser(lambda text, _: list(BASELINE.records(text, "a", Known)), KNOWN),
    "amount": Parser(amount, "§~§1§,200§ days§"),
}
