"""A risk register: a table of risks that name the requirements which they threaten."""

from collections.abc import Mapping, Sequence

import orjson

from reqgraph.loaders.fields import PATTERNS, assign, fold
from reqgraph.loaders.items import Items
from reqgraph.loaders.table.header import SAMPLE, Header, column, mostly
from reqgraph.loaders.table.kept import describe, kept_columns
from reqgraph.loaders.table.links import names_in, only_names
from reqgraph.loaders.table.sheets import HEADER_ROWS, Row
from reqgraph.ontology.ratings import level_of, read_scale, spellings, whole

AXES = {"probability": "likelihoodLevel", "impact": "impactLevel"}
RATED = ("level", *AXES)


def register_header(rows: list[Row], mapping: Mapping[str, str]) -> Header | None:
    """The top row that fits a register best, if any has a column of requirements' keys."""
    headers = [
        Header(row, "risks", _fields(row.cells, rows[at + 1 : at + SAMPLE], mapping), row.number)
        for at, row in enumerate(rows[:HEADER_ROWS])
        if "requirements" in assign(row.cells, mapping, "risks")
    ]
    fitting = (h for h in headers if "requirements" in h.fields and len(h.fields) > 1)
    return max(fitting, key=lambda header: len(header.fields), default=None)


def is_register(register: Header, usual: Header | None, rows: list[Row], name: str) -> bool:
    """Requirements with columns about their risk stay requirements. `usual` is the header as that
    of any other table, and `name` is the sheet's or file's."""
    headings, fields = register.row.cells, register.fields
    about = {f for f, at in fields.items() if PATTERNS["risk"].search(headings[at])}
    if usual is None:
        return bool(about) or fields.keys() >= AXES.keys()
    if usual.kind != "requirements":
        return False
    body = [row for row in rows[: HEADER_ROWS + SAMPLE] if row.number > register.row.number]
    texts = {usual.fields[f] for f in ("text", "title", "goal") if f in usual.fields}
    texts = {at for at in texts if not PATTERNS["treatment"].search(usual.row.cells[at])}
    if any(mostly(column(body, at), PATTERNS["statement"]) for at in texts):
        return False
    if any(fold(usual.row.cells[at]).startswith("req") for at in texts - {fields["requirements"]}):
        return False
    if "id" in about and fields["id"] <= min(usual.fields.values()):
        return True
    if "id" in about and usual.fields.get("id") is None and fields.keys() & RATED:
        return True  # the risks' keys are the only ones
    if about and texts <= {fields[f] for f in (*about, "requirements")}:
        return True  # it has no words but the risk's own
    own_key = "id" in fields and fields["id"] == usual.fields.get("id")
    return bool(own_key and PATTERNS["risks_name"].search(name) and fields.keys() & RATED)


def _fields(headings: list[str], body: list[Row], mapping: Mapping[str, str]) -> dict[str, int]:
    """The cells tell what a heading means: under Risk or Impact may stand a rating or a text, and
    under Requirement a key or a sentence."""
    rated, keyed = list(headings), list(headings)
    for at, heading in enumerate(headings):
        values = [value for value in column(body, at) if not PATTERNS["blank"].fullmatch(value)]
        known = read_scale(heading, values).values
        if 2 * sum(value in known for value in values) <= len(values):
            rated[at] = ""
        named = sum(map(_lists_keys, values))
        if 2 * named <= len(values) and heading != mapping.get("requirements"):
            keyed[at] = ""
    fields = {f: at for f, at in assign(keyed, mapping, "risks").items() if f == "requirements"}
    fields |= {f: at for f, at in assign(rated, mapping, "ratings").items() if f in RATED}
    rest = ["" if at in fields.values() else heading for at, heading in enumerate(headings)]
    words = assign(rest, mapping, "risks")
    return {f: at for f, at in words.items() if f not in ("requirements", *RATED)} | fields


def _lists_keys(cell: str) -> bool:
    """Keys alone, or a key before its title; not a sentence that happens to have one."""
    names = names_in(cell, ())
    return bool(names) and (only_names(cell, names) or cell.startswith(names[0]))


def add_risks(items: Items, place: str, part: str, header: Header, rows: list[Row]) -> None:
    headings, fields = header.row.cells, dict(header.fields)
    scales = {
        f: read_scale(headings[at], column(rows, at)) for f, at in fields.items() if f in RATED
    }
    # Beside its two factors, a number over 5 is their product, on a scale that it does not show.
    if scales.keys() == {*RATED} and (scales["level"].top or 0) > 5:
        del scales["level"], fields["level"]
    describe(items, place, "risks", headings, fields, rows)
    items.note_at(place, "if the rows are no risks, import them with --kind requirements")
    for field, scale in scales.items():
        if scale.top:
            items.note_at(place, f"{headings[fields[field]]!r} is on a scale up to {scale.top}")
    own = {field: at for field, at in fields.items() if field not in ("requirements", *RATED)}
    kept = kept_columns(items, place, headings, rows, own.values())
    for number, cells in rows:
        where, listed = f"{place}, row {number}", cells[fields["requirements"]]
        values = {field: cells[at] for field, at in own.items() if cells[at]}
        names = [] if PATTERNS["blank"].fullmatch(listed) else names_in(listed, ())
        if names and not values.keys() & {"text", "title"}:
            values["text"] = f"Risk of {listed}"
        rated = {
            f: s.values[cells[fields[f]]] for f, s in scales.items() if cells[fields[f]] in s.values
        }
        causes = [f"{headings[fields[field]]} is {cells[fields[field]]}" for field in rated]
        values |= _levels(rated, causes, values.get("state", ""))
        others = {heading: cells[at] for heading, at in kept.items()}
        if not (risk := items.add(where, "Risk", values, others, part=part, row=number)):
            continue
        for name in names:
            items.link(where, name, "hasRisk", risk)
        if not names:
            items.note_at(where, "the risk is kept, but names no requirement")
        elif not only_names(listed, names):
            items.note_at(
                where, f"only the keys in {headings[fields['requirements']]!r} are linked"
            )
        if "level" not in values:
            items.note_at(
                where, "the risk is closed or has no readable rating, so it sets no level"
            )


def _levels(rated: Mapping[str, float], causes: Sequence[str], state: str) -> dict[str, str]:
    axes = {name: whole(rated[field]) for field, name in AXES.items() if field in rated}
    values: dict[str, object] = {**axes, "origin": "file"}
    if fold(state) in spellings()["closed"]:
        causes = [state]
    elif "level" in rated:
        values["level"] = whole(rated["level"])
    elif len(axes) == len(AXES):
        values["level"] = level_of(axes["likelihoodLevel"] * axes["impactLevel"])
    values["riskCauses"] = orjson.dumps(causes).decode()
    return {name: str(value) for name, value in values.items()}
