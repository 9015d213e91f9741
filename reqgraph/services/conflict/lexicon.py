"""Words as terms that synonyms share, and which terms exclude each other."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from Stemmer import Stemmer

from reqgraph.services.statement.words import PARTICIPLES, START, any_of, key, rx

Terms = frozenset[str]

LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
GLUE = frozenset(LISTS["glue"].split())
_LINES = [line.split() for line in LISTS["synonyms"]]
_VALUES = [line.split() for line in LISTS["values"].values()]
_PHRASE = any_of(word for line in _LINES + _VALUES for word in line if not word.isalpha())
TOKEN = rx(rf"{START}(?:{_PHRASE}|read-only|non-\w++)|\d++(?:[.:]\d++)++|[^\W_]++[+#]*+")
CLOCK = re.compile(r"\d\d?:\d\d")


def _stem(word: str) -> str:
    # A stemmer must not be shared between threads.
    stem: str = Stemmer("english").stemWord(PARTICIPLES.get(word, word).replace("non-", "non"))
    return stem


SYNONYMS = {_stem(word): _stem(line[0]) for line in _LINES for word in line}


@lru_cache(maxsize=100_000)
def term(word: str) -> str:
    stem = _stem(key(word))
    return SYNONYMS.get(stem, stem)


def spellings(text: str) -> dict[str, str]:
    """Each term as it was written, in the text's order. The A of "pump A" is a name."""
    return {
        term(word): word
        for at, word in enumerate(TOKEN.findall(text))
        if word.lower() not in GLUE or (word == "A" and at)
    }


def terms(text: str) -> Terms:
    return frozenset(spellings(text))


def _pairs(name: str) -> set[Terms]:
    return {frozenset(map(term, pair.split("/"))) for pair in LISTS["opposites"][name].split()}


WRAPPERS, OFFERING, SETTING, LEAVING, LIFETIME, GENERIC = (
    frozenset(map(term, LISTS[name].split()))
    for name in ("wrappers", "offering", "setting", "leaving", "lifetime", "generic")
)
ACTIONS, POLICIES = _pairs("actions"), _pairs("policies")
PREFIXES = LISTS["opposites"]["prefixes"].split()
FAMILY = {term(word): line[0] for line in _VALUES for word in line}


def opposed(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    pair = frozenset((one, other))
    negated = ((p + short, p + short.removesuffix("e")) for p in PREFIXES)  # mute, unmut
    return pair in ACTIONS or pair in POLICIES or any(long in forms for forms in negated)


def family(value: str) -> str | None:
    return "clock" if CLOCK.fullmatch(value) else FAMILY.get(value)
