"""The elements of ReqIF 1.0 as text, which is several times faster to write than a tree."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from reqgraph.ontology.batch import Value, digest

DATATYPES = {
    "STRING": ' MAX-LENGTH="1000000"',
    "XHTML": "",
    "INTEGER": f' MIN="{-(2**63)}" MAX="{2**63 - 1}"',
    "REAL": ' MIN="-1.0E308" MAX="1.0E308" ACCURACY="17"',
    "BOOLEAN": "",
}
# Spacing that a reader of XHTML would collapse.
UNEVEN = re.compile(r"^\s|\s\Z|\s\s|[\t\r]")


class Attribute(NamedTuple):
    """Other tools show `name`. reqgraph reads the role in `identifier`, and `meaning`."""

    identifier: str
    meaning: str
    name: str
    datatype: str


def identifier(role: str, *names: str) -> str:
    return f"reqgraph-{role}-{digest(repr(names))}"


def reference(holder: str, tag: str, target: str) -> str:
    return f"<{holder}><{tag}-REF>{target}</{tag}-REF></{holder}>"


def group(tag: str, members: Iterable[str]) -> str:
    content = "\n".join(members)
    return content and f"<{tag}>\n{content}\n</{tag}>"


def value(attribute: Attribute, content: Value) -> str:
    tag = f"ATTRIBUTE-VALUE-{attribute.datatype}"
    defined = reference(
        "DEFINITION", f"ATTRIBUTE-DEFINITION-{attribute.datatype}", attribute.identifier
    )
    text = str(content).lower() if isinstance(content, bool) else str(content)
    if attribute.datatype != "XHTML":
        return f"<{tag} THE-VALUE={quoteattr(text)}>{defined}</{tag}>"
    space = ' xml:space="preserve"' if UNEVEN.search(text) else ""
    markup = escape(text, {"\n": "<xhtml:br/>", "\r": "&#13;"})
    return f"<{tag}>{defined}<THE-VALUE><xhtml:div{space}>{markup}</xhtml:div></THE-VALUE></{tag}>"


class Writer:
    """Everything is stamped with the present, since tools pass over what seems unchanged."""

    def __init__(self) -> None:
        self._now = datetime.now(UTC).isoformat(timespec="seconds")

    def start(self, tag: str, identifier: str, name: str = "", more: str = "") -> str:
        named = f" LONG-NAME={quoteattr(name)}" if name else ""
        return f'<{tag} IDENTIFIER="{identifier}" LAST-CHANGE="{self._now}"{named}{more}>'

    def element(
        self, tag: str, identifier: str, content: str = "", name: str = "", meaning: str = ""
    ) -> str:
        described = f" DESC={quoteattr(meaning)}" if meaning else ""
        return f"{self.start(tag, identifier, name, described)}{content}</{tag}>"

    def definitions(self, attributes: Iterable[Attribute]) -> str:
        elements = (
            self.element(
                f"ATTRIBUTE-DEFINITION-{a.datatype}",
                a.identifier,
                reference("TYPE", f"DATATYPE-DEFINITION-{a.datatype}", f"reqgraph-{a.datatype}"),
                a.name,
                a.meaning,
            )
            for a in attributes
        )
        return group("SPEC-ATTRIBUTES", elements)

    def file(self, title: str, groups: Iterable[str]) -> bytes:
        datatypes = (
            self.start(f"DATATYPE-DEFINITION-{name}", f"reqgraph-{name}", name.title(), limits)
            + f"</DATATYPE-DEFINITION-{name}>"
            for name, limits in DATATYPES.items()
        )
        content = group("REQ-IF-CONTENT", [group("DATATYPES", datatypes), *groups])
        return f"""<?xml version="1.0" encoding="UTF-8"?>
<REQ-IF xmlns="http://www.omg.org/spec/ReqIF/20110401/reqif.xsd" \
xmlns:xhtml="http://www.w3.org/1999/xhtml">
<THE-HEADER><REQ-IF-HEADER IDENTIFIER="{identifier("header", title)}">
<CREATION-TIME>{self._now}</CREATION-TIME>
<REQ-IF-TOOL-ID>reqgraph</REQ-IF-TOOL-ID>
<REQ-IF-VERSION>1.0</REQ-IF-VERSION>
<SOURCE-TOOL-ID>reqgraph</SOURCE-TOOL-ID>
<TITLE>{escape(title)}</TITLE>
</REQ-IF-HEADER></THE-HEADER>
<CORE-CONTENT>{content}</CORE-CONTENT>
</REQ-IF>
""".encode()
