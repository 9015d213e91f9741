"""The records in a JSON file as a sheet: issues, reviews, or any list of objects."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.fields import ALIASES, fold
from reqgraph.loaders.files import NESTING

Record = dict[str, Any]

WRAPPERS = ("attributes", "fields", "node", "userComment")
ENVELOPES = ("feed", "entry", "data", "items", "issues", "reviews", "requirements", "stories")
WORDED = {*ALIASES["requirements"]["text"], *ALIASES["reviews"]["text"], "title", "summary"}
NAMES = ("label", "key", "number", "name", "title", "value", "seconds")
ACCOUNT = {"login", "username", "accountId", "emailAddress"}
COLUMNS = 1_000
NOT_SPACE = re.compile(r"\S")


def json_rows(path: Path, text: str) -> list[dict[str, str]]:
    """The file may hold several values, as JSON Lines and the pages of an API do."""
    values, at = [], 0
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)
    try:
        while start := NOT_SPACE.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
        rows = [dict(_flat(record, 0)) for value in values for record in _records(value, 0)]
    except json.JSONDecodeError as error:
        raise ReqgraphError(
            f"{path}, line {error.lineno}, column {error.colno}: the JSON is cut short or "
            f"damaged ({error.msg.removesuffix(' at')})."
        ) from error
    except RecursionError as error:
        raise ReqgraphError(f"{path} nests deeper than the limit of {NESTING}.") from error
    if len({name for row in rows for name in row}) > COLUMNS:
        raise ReqgraphError(f"{path}: its records have over {COLUMNS:,} different fields.")
    return rows


def is_pull_request(row: dict[str, str]) -> bool:
    address = row.get("html_url") or row.get("url", "")
    return (
        "pull_request" in row
        or "headRefName" in row
        or row.get("isPullRequest") == "true"
        or bool(re.search(r"/pull/\d+$", address))
    )


def _records(value: Any, depth: int, *, listed: bool = False) -> list[Record]:
    """The objects of a list. Within an envelope such as `{"data": []}`, those of the longest list
    and of others like it."""
    if depth > NESTING:
        raise RecursionError
    if isinstance(value, list):
        return [record for member in value for record in _records(member, depth + 1, listed=True)]
    if not isinstance(value, dict) or "im:artist" in value:  # an old feed starts with the app
        return []
    lists = [value[name] for name in ENVELOPES if isinstance(value.get(name), dict | list)]
    lists = [] if listed and value.keys() & {"id", "key", "number"} else lists
    if not lists and (listed or any(fold(name) in WORDED for name in value)):
        return [value]
    found = [(inner, _records(inner, depth + 1)) for inner in lists or value.values()]
    if not (longest := max((records for _, records in found), key=len, default=[])):
        return [] if lists else [value]
    worded = {name for name in longest[0] if fold(name) in WORDED}
    return [
        record
        for inner, records in found
        for record in records
        if records is longest or (isinstance(inner, list) and worded & record.keys())
    ]


def _flat(record: Record, depth: int) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if name == "comments" and isinstance(value, list):  # the Play API has the review there
            for comment in value:
                if isinstance(comment, dict) and "userComment" in comment:
                    yield from _flat(comment, depth + 1)
        if name in WRAPPERS and isinstance(value, dict) and depth < NESTING:
            yield from _flat(value, depth + 1)
        elif name == "milestone" and isinstance(value, dict):
            yield name, _text(value.get("title"), 0)
        elif name == "score" and "html_url" in record:
            continue  # how well an issue fits a search on GitHub, which is no rating
        elif value is not None:
            yield name.removeprefix("im:"), _text(value, 0)


def _text(value: Any, depth: int) -> str:
    """An object stands for its name, unless it is a person's, and a list for its members."""
    if depth > NESTING:
        raise RecursionError
    if isinstance(value, list):
        return ", ".join(filter(None, (_text(member, depth + 1) for member in value)))
    if isinstance(value, dict):
        if value.keys() & ACCOUNT:
            return ""
        if "type" in value and isinstance(value.get("content"), list):  # Jira's rich text
            between = "" if value["type"] in ("paragraph", "heading") else "\n"
            return between.join(_text(member, depth + 1) for member in value["content"])
        if value.get("type") == "hardBreak":
            return "\n"
        names = [name for name in (*NAMES, "nodes", "text") if name in value]
        return _text(value[names[0]], depth + 1) if names else ""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
