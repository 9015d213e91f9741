"""Sentences and identifiers as stemmed terms, in the text's own language."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from Stemmer import Stemmer

STOPWORDS = {
    language: frozenset(words.split())
    for language, words in tomllib.loads(
        Path(__file__).with_name("stopwords.toml").read_text("utf-8")
    ).items()
}
UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"  # Japanese and Chinese, which are read in pairs of signs
RUN = re.compile(rf"[{UNSPACED}]+|[^\W\d_{UNSPACED}]+")
UPPER = "A-ZÀ-ÖØ-ÞЀ-Я"
# `parseXMLFile` is parse, XML, File; the s of `IDs` stays with its word.
HUMP = re.compile(rf"(?<=[^{UPPER}])(?=[{UPPER}])|(?<=[{UPPER}])(?=[{UPPER}][^{UPPER}])(?!.s$)")


def language_of(texts: Iterable[str]) -> str:
    """The language whose function words are commonest; English when none stands out."""
    counts = Counter(RUN.findall(" ".join(texts).lower()))
    return max(STOPWORDS, key=lambda name: sum(counts[w] for w in STOPWORDS[name] if len(w) > 1))


class Terms:
    """Code mixes English into any language, so English function words are always dropped."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._stopwords = STOPWORDS[language] | STOPWORDS["english"]
        self._stemmer = Stemmer(language)
        self._words = cache(self._split)
        self.of = cache(self._of)

    def spellings(self, text: str) -> dict[str, str]:
        """Each term, with the word that it was first written as."""
        return dict(reversed([pair for run in RUN.findall(text) for pair in self._words(run)]))

    def _of(self, text: str) -> list[str]:
        return [term for run in RUN.findall(text) for term, _ in self._words(run)]

    def _split(self, run: str) -> list[tuple[str, str]]:
        if re.match(f"[{UNSPACED}]", run):
            return [(run[at : at + 2],) * 2 for at in range(max(len(run) - 1, 1))]
        humps = [run] if run[1:].isupper() else HUMP.split(run)  # iOS is one word
        words = [word.lower() for word in humps if len(word) > 1]
        return [(self._stemmer.stemWord(w), w) for w in words if w not in self._stopwords]
