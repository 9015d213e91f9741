"""Inputs that are built to make a parser slow: by name, the parser, a size and what makes them."""

from faults.parsers import PARSERS


def repeated(parser, place, size, piece):
    """`piece` may have {} for a running number."""

    def make(size):
        pieces = (piece.replace("{}", str(number)) for number in range(size))
        return PARSERS[parser].filled(place, "".join(pieces) + "!" * (len(piece) < 3))

    return parser, size, make


def reqif_value(name, text):
    reference = "ATTRIBUTE-DEFINITION-STRING-REF"
    return (
        f'<ATTRIBUTE-VALUE-STRING THE-VALUE="{text}"><DEFINITION><{reference}>{name}</{reference}>'
        "</DEFINITION></ATTRIBUTE-VALUE-STRING>"
    )


def reqif_object(kind, values):
    return (
        f'<SPEC-OBJECT IDENTIFIER="o{{}}"><VALUES>{values}</VALUES>'
        f"<TYPE><SPEC-OBJECT-TYPE-REF>{kind}</SPEC-OBJECT-TYPE-REF></TYPE></SPEC-OBJECT>"
    )


def rows(size, form):
    return "".join(form.format(number) for number in range(size))


HEAVY = {
    "a field again and again": repeated("strictdoc", 2, 40_000, f"COMMENT: {'word ' * 20}\n"),
    "many fields": repeated("strictdoc", 2, 20_000, "F{}: a\n"),
    "many relations": repeated("strictdoc", 2, 20_000, "- TYPE: Parent\n  VALUE: R-{}\n"),
    "struck and never closed": repeated("markdown", 2, 40_000, "<s>"),
    "many tables in HTML": repeated("markdown", 9, 8_000, "</table><p>a</p><table>"),
    "brackets": repeated("markdown", 2, 20_000, "[a]("),
    "a long list": repeated("markdown", 1, 8_000, "- The app shall show {}\n"),
    "a wide passage": ("markdown", 8_000, lambda n: "REQ-1 Cards\n\n" + "The app shall:\n\n" * n),
    "many cards": (
        "markdown",
        2_000,
        lambda n: "REQ-1 Cards\n\n" + "a\n\n|ID|R-2|\n|-|-|\n|Text|It shall|\n\n" * n,
    ),
    "a wide table in Markdown": (
        "markdown",
        2_000,
        lambda n: (
            "|ID|Requirement" + "|a" * n + "\n" + "|-" * (n + 2) + "\n" + "|R-1|It shall\n" * n
        ),
    ),
    "a ragged table in HTML": (
        "markdown",
        8_000,
        lambda n: "<table><tr><td>ID<td>Requirement" + "<td>a" * n + "<tr><td>R-1<td>It shall" * n,
    ),
    "keys within keys": ("text", 8_000, lambda n: rows(n, "1.{}.1 The app shall show it.\n")),
    "one long line and many after it": (
        "text",
        4_000,
        lambda n: (
            "The app "
            + "very " * 5 * n
            + "\n"
            + "Word word word word word word word word word word\n  and more.\n".replace(".", "")
            * n
        ),
    ),
    "a statement of many lines": (
        "markdown",
        4_000,
        lambda n: "The app " + "very " * 5 * n + "\n" + "It shall go.\n" * n,
    ),
    "a long lead and its list": (
        "markdown",
        4_000,
        lambda n: "REQ-1: The app " + "very " * 5 * n + "shall:\n\n" + "- a\n" * n,
    ),
    "a long lead and its items": (
        "markdown",
        4_000,
        lambda n: "The app " + "very " * 5 * n + "lists:\n\n" + "- It shall go\n" * n,
    ),
    "a long heading": (
        "markdown",
        4_000,
        lambda n: "# " + "very " * 5 * n + "\n\n" + "## a\n\nIt shall go.\n\n" * n,
    ),
    "joined paragraphs": repeated(
        "word",
        1,
        10_000,
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr><w:r><w:t>{'a ' * 40}</w:t></w:r></w:p>",
    ),
    "spanning cells": repeated(
        "word", 7, 5_000, '<w:tc><w:tcPr><w:gridSpan w:val="63"/></w:tcPr></w:tc>'
    ),
    "a wide header over short rows": (
        "table",
        12_000,
        lambda n: "ID,Text" + rows(n, ",c{}") + "\n" + rows(n, "R-{},It shall go.\n"),
    ),
    "a wide header": (
        "table",
        8_000,
        lambda n: "ID,Text" + rows(n, ",Title {}") + "\nR-1,It shall go." + ",a" * n,
    ),
    "many levels": (
        "table",
        30_000,
        lambda n: "ID,Text" + ",Title 1" * n + "\nR-1,It shall go." + ",a" * n,
    ),
    "one heading everywhere": (
        "table",
        20_000,
        lambda n: "ID,Text" + ",Type" * n + "\nR-1,It shall go." + ",Test" * n,
    ),
    "one wide row": (
        "table",
        12_000,
        lambda n: "ID,Title\n" + rows(n, "R-{},Cards\n") + "R,a" + "," * n,
    ),
    "a header on every other row": (
        "table",
        4_000,
        lambda n: rows(n, "ID,Text,c{0}\nR-{0},It shall go.,a\n"),
    ),
    "one key for all": (
        "table",
        8_000,
        lambda n: "ID,Text,Depends on\n" + rows(n, "R-1,It shall {},R-1\n"),
    ),
    "many names in a cell": repeated("table", 4, 40_000, ";R-{}"),
    "a risk of many": repeated("risks", 0, 20_000, ";R-{}"),
    "a style without end": repeated("reqif", 4, 20_000, "text-decoration"),
    "a value again and again": repeated("reqif", 3, 20_000, reqif_value("s", "word " * 20 + "{}")),
    "an attribute for each object": repeated(
        "reqif", 8, 4_000, reqif_object("u", reqif_value("a{}", "a b"))
    ),
    "a type for each object": repeated(
        "reqif", 8, 4_000, reqif_object("u{}", reqif_value("a", "a b"))
    ),
    "a long identifier": repeated("reqif", 1, 200_000, "_a"),
    "variables": repeated("sparql", 0, 33_000, "$a "),
    "escapes": repeated("cypher", 0, 33_000, "\\uu"),
    "dotted names": repeated("cypher", 0, 50_000, "1."),
    "sentences": repeated("statement", 0, 8_000, "It shall go. "),
    "spaces in a statement": repeated("statement", 1, 500_000, " "),
    "figures": repeated("statement", 4, 100_000, ",0"),
    "spaces in an amount": repeated("amount", 1, 900_000, " "),
    "thousands": repeated("amount", 2, 200_000, ",000"),
    "lines": repeated("decisions", 1, 200_000, "=======\n"),
}
