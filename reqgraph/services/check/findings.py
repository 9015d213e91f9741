"""The rules, and what they find."""

import tomllib
from pathlib import Path
from typing import Literal, NamedTuple

RuleName = Literal[
    "untraced",
    "untested",
    "suspect",
    "dangling",
    "cycle",
    "conflict",
    "possible_conflict",
    "wording",
]
Level = Literal["error", "warning"]
Setting = Literal["error", "warning", "off"]


class Rule(NamedTuple):
    level: Level
    title: str
    meaning: str
    fix: str
    guess: bool = False


class Known(NamedTuple):
    """A finding as a baseline has it, with no row, line or URI. `about` has the keys of its items,
    and `digest` their texts, so that it is known again when either changes."""

    rule: str
    about: str
    digest: str = ""


class Finding(NamedTuple):
    """`id` and `uri` are those of the item, and `link` is the id of the link, if it is about one.

    `file` is a path from the project's root. A `guess` is no fact. It is `new` unless a baseline
    has it.
    """

    rule: RuleName
    level: Level
    id: str
    uri: str | None
    message: str
    where: str
    new: bool
    guess: bool
    link: str | None
    file: str | None
    line: int | None
    fingerprint: Known


_DATA = tomllib.loads(Path(__file__).with_name("rules.toml").read_text("utf-8"))
RULES: dict[RuleName, Rule] = {name: Rule(**rule) for name, rule in _DATA["rules"].items()}
SKIP_STATES: list[str] = _DATA["skip_states"]
