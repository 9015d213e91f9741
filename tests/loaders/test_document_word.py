import io
import zipfile

import docx
import pytest
from documents import Reading
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from reqgraph.errors import ReqgraphError

LOCK, LOG = "The door shall lock.", "The door shall log each entry."


@pytest.fixture
def document():
    return docx.Document()


@pytest.fixture
def read(document, tmp_path):
    def read(*paragraphs):
        for xml in paragraphs:
            document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w')}>{xml}</w:p>"))
        document.save(tmp_path / "spec.docx")
        return Reading(tmp_path / "spec.docx")

    return read


def run_of(text, form=""):
    return f'<w:r><w:rPr>{form}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def add_table(document, *rows):
    table = document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return table


def test_large_and_bold_lines_are_headings_where_there_are_no_styles(document, read):
    for heading, group, item in [
        ("Team", "Design", "Ada draws the plans"),
        ("Functional Requirements", "Entry", "Guests ring the bell at the gate"),
    ]:
        document.add_paragraph().add_run(heading).font.size = Pt(16)
        document.add_paragraph().add_run(group).bold = True
        document.add_paragraph(item, "List Bullet")
    found = read()
    assert found.texts == ["Guests ring the bell at the gate"]
    assert found.parents["Entry"] == "Functional Requirements"


@pytest.mark.parametrize(
    ("template", "keys"), [("REQ-%2", ["REQ-01", "REQ-02"]), ("%1.%2", ["3.01", "3.02"])]
)
def test_automatic_numbers_are_keys(document, read, template, keys):
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for n, (start, form, text) in enumerate(
            [(3, "decimal", "%1"), (1, "decimalZero", template)]
        )
    )
    for xml in (
        f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{levels}</w:abstractNum>',
        f'<w:num {nsdecls("w")} w:numId="90"><w:abstractNumId w:val="90"/></w:num>',
    ):
        document.part.numbering_part.element.append(parse_xml(xml))
    numbered = '<w:pPr><w:numPr><w:ilvl w:val="1"/><w:numId w:val="90"/></w:numPr>{}</w:pPr>'
    deleted = numbered.format("<w:rPr><w:del/></w:rPr>") + f"<w:del>{run_of('Gone.')}</w:del>"
    found = read(numbered.format("") + run_of(LOCK), deleted, numbered.format("") + run_of(LOG))
    assert found.keyed == dict(zip(keys, [LOCK, LOG], strict=True))


def test_text_reads_as_with_all_changes_accepted(read):
    found = read(
        run_of("R-1: The door shall ")
        + f"<w:del>{run_of('open')}</w:del><w:ins>{run_of('lock')}</w:ins>"
        + f"<w:sdt><w:sdtPr/><w:sdtContent>{run_of('.')}</w:sdtContent></w:sdt>",
        run_of("R-2 ", "<w:vanish/>") + run_of(LOG),
        run_of("R-3: Authors shall delete this advice.", "<w:vanish/>"),
    )
    assert found.keyed == {"R-1": LOCK, "R-2": LOG}


def test_tables_with_merged_cells_cards_and_keys_in_the_text(document, read):
    document.add_heading("Doors", 1)
    merged = add_table(
        document, ("ID", "Area", "Requirement"), ("D-1", "Lobby", LOCK), ("D-2", "", LOG)
    )
    merged.cell(1, 1).merge(merged.cell(2, 1))
    add_table(document, ("ID", "D-3"), ("Description", "Doors are red."), ("Colour", "RAL 3000"))
    add_table(document, ("Requirement", "New"), (f"SSR4 {LOCK}\nRationale: Thieves.", "Yes"))
    add_table(document, ("Term", "Description"), ("Bolt", "Holds the door"))
    found = read()
    assert found.keyed == {"D-1": LOCK, "D-2": LOG, "D-3": "Doors are red.", "SSR4": LOCK}
    assert (found.columns("D-2"), found.columns("D-3")) == (
        {"Area": "Lobby"},
        {"Colour": "RAL 3000"},
    )
    assert found.items["SSR4"].text("rationale") == "Thieves."
    assert set(found.parents.values()) == {"Doors"}
    assert "spec.docx table 4: no requirement in 1 table" in found.skipped


def package(body, doctype=""):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        link = '<Relationship Type="x/officeDocument" Target="word/document.xml"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        xml = f"{doctype}<w:document {nsdecls('w')}><w:body>{body}</w:body></w:document>"
        archive.writestr("word/document.xml", xml)
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (package("")[:100], "cut short"),
        (package("<w:p>"), "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        (package(f"<w:p>{run_of('&a;')}</w:p>", '<!DOCTYPE d [<!ENTITY a "b">]>'), "entities"),
        (package("<w:tbl><w:tr><w:tc>" * 101 + "</w:tc></w:tr></w:tbl>" * 101), "limit of 100"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_the_cause(write, data, cause):
    with pytest.raises(ReqgraphError, match=rf"spec\.docx .*{cause}"):
        Reading(write("spec.docx", data))


def test_exponents_symbols_and_double_strikes_keep_a_number_true(read):
    found = read(
        run_of("R1: It shall log ")
        + '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>'
        + run_of("5", "<w:dstrike/>")
        + run_of("10")
        + run_of("6", '<w:vertAlign w:val="superscript"/>')
        + run_of(" entries in 2 ")
        + run_of("\uf06d", '<w:rFonts w:ascii="Symbol"/>')
        + run_of("s.")
    )
    assert found.keyed == {"R1": "It shall log ≥10^6 entries in 2 µs."}
