"""The word lists, and expressions built from them."""

import re
import tomllib
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
VERBS = frozenset(LISTS["verbs"].split())
PARTICIPLES: dict[str, str] = LISTS["participles"]
WORD = re.compile(r"[^\W\d_]+")


def rx(pattern: str) -> re.Pattern[str]:
    """Ignores case, and a space stands for any run of white space."""
    return re.compile(pattern.replace(" ?", r"\s*+").replace(" ", r"\s++"), re.I | re.S)


def any_of(phrases: Iterable[str]) -> str:
    """The longest of the phrases, as whole words."""
    ordered = sorted(phrases, key=lambda phrase: (phrase[0].lower(), -len(phrase)))
    # Grouped by first letter, because `re` tries every branch in turn.
    branches = (
        f"{re.escape(first)}(?:{'|'.join(re.escape(p[1:]).replace('_', ' ') for p in group)})"
        for first, group in groupby(ordered, key=lambda phrase: phrase[0].lower())
    )
    return rf"(?:{'|'.join(branches)})(?![\w-])"


def listed(name: str) -> str:
    return any_of(LISTS[name].split())


def key(phrase: str) -> str:
    """A phrase as the lists spell it, with the dotted and dotless i that `re` takes for an i."""
    return "_".join(phrase.replace("İ", "i").replace("ı", "i").casefold().split())


def by_phrase(table: dict[str, str]) -> dict[str, str]:
    return {phrase: name for name, phrases in table.items() for phrase in phrases.split()}


def trim(words: str) -> str:
    return words.strip(" \t\r\n\xa0,;:.!")


def base_form(verb: str) -> str:
    """An unknown verb keeps its ending, since "cached" and "reached" lose it differently."""
    verb = verb.lower()
    if verb in VERBS or verb in PARTICIPLES:
        return PARTICIPLES.get(verb, verb)
    stem = re.sub("(?:ed|ing|es|s)$", "", verb)
    return next((v for v in (stem, stem + "e", stem[:-1], stem[:-1] + "y") if v in VERBS), verb)


START = r"(?<![\w-])"
DETERMINER, PREPOSITION = listed("determiners"), listed("prepositions")
PARTICIPLE = rf"(?:[a-z]{{2,30}}ed\b|{any_of(PARTICIPLES)})"
