"""The labels that a user's own columns give."""

import re
from collections import defaultdict
from collections.abc import Sequence

import orjson

from reqgraph.ontology.batch import Node
from reqgraph.ontology.labels import RELATIONS, own_value, value_named

# Such a column may hold any label, or none: Type is as often Story or Task.
GENERAL = re.compile(
    r"(customfield)?(req(uirement)?|issue|workitem|nfr|ears)?(type|kind|class(ification)?|category"
    r"|labels?|pattern|intent)|typ|kategorie|ears|quality\w*"
)
# Any value under these headings is a quality, such as a team's own "safety".
QUALITY = re.compile(r"quality(attribute|characteristic)?|nfr(type|category|class)")
GRADE = re.compile(r"high|medium|low|good|bad|poor|ok|yes|no|none|n-a|tbd|[\d-]*")


def column_labels(nodes: Sequence[Node]) -> dict[str, dict[str, tuple[str, str]]]:
    """By label and URI, the value and the heading that it stands under."""
    cells: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for node in nodes:
        for heading, cell in orjson.loads(node.text("columns") or "{}").items():
            cells[node.source, heading][node.uri] = cell
    found: dict[str, dict[str, tuple[str, str]]] = {label: {} for label in RELATIONS}
    for (_, heading), column in cells.items():
        name = re.sub(r"[\W_]", "", heading.casefold())
        if not GENERAL.fullmatch(name):
            continue
        meanings = _meanings(name, set(column.values()))
        for uri, cell in column.items():
            for label, value in meanings[cell].items():
                if name == label or uri not in found[label]:
                    found[label][uri] = value, heading
    for uri, (_, heading) in found["quality"].items():
        found["type"].setdefault(uri, ("non-functional", heading))
    return found


def _meanings(name: str, cells: set[str]) -> dict[str, dict[str, str]]:
    meanings = {
        cell: {label: value for label in RELATIONS if (value := value_named(label, cell))}
        for cell in cells
    }
    # A, L and US are qualities only among their like, and Feature or Optional may mean anything.
    coded = 10 * sum(map(bool, meanings.values())) >= 7 * len(cells) and any(
        len(cell) > 1 and cell.upper() != "US" for cell in cells if meanings[cell]
    )
    for cell, meaning in meanings.items():
        if len(cell) < 3 and cell.upper() not in ("FR", "NF") and not coded:
            meaning.clear()
        if not re.search("pattern|ears", name) and not re.search(
            "driven|ubiq|unwanted", cell.lower()
        ):
            meaning.pop("pattern", None)
        if meaning.get("intent") == "other" and not coded:
            del meaning["intent"]
        if not meaning and QUALITY.fullmatch(name) and not GRADE.fullmatch(own_value(cell)):
            meaning["quality"] = own_value(cell)
    return meanings
