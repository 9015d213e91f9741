"""The EARS paper's preprocessing: lower case, no stop words, lemmas."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import orjson
from simplemma import lemmatize

from reqgraph.services.text.terms import RUN, STOPWORDS, language_of

CODES = {
    "english": "en",
    "italian": "it",
    "german": "de",
    "french": "fr",
    "spanish": "es",
    "portuguese": "pt",
    "dutch": "nl",
    "swedish": "sv",
    "danish": "da",
    "norwegian": "nb",
    "finnish": "fi",
    "polish": "pl",
    "russian": "ru",
}


class Lexicon(NamedTuple):
    """The lemmas that a model knows. The first is empty, and stands for padding."""

    code: str
    stop_words: list[str]
    lemmas: list[str]

    def read(self, texts: Sequence[str]) -> list[list[str]]:
        dropped = set(self.stop_words)
        return [
            [lemmatize(w, self.code).lower() for w in RUN.findall(text.lower()) if w not in dropped]
            for text in texts
        ]

    def save(self, folder: Path) -> None:
        (folder / "lexicon.json").write_bytes(orjson.dumps(self._asdict()))


def load_lexicon(folder: Path) -> Lexicon:
    return Lexicon(**orjson.loads((folder / "lexicon.json").read_bytes()))


def fit_lexicon(texts: Sequence[str], size: int, keep_stop_words: bool) -> Lexicon:
    """The `size` commonest lemmas, in the texts' own language."""
    language = language_of(texts)
    stop_words = [] if keep_stop_words else sorted(STOPWORDS[language])
    lexicon = Lexicon(CODES.get(language, "en"), stop_words, [])
    counts = Counter(lemma for lemmas in lexicon.read(texts) for lemma in lemmas)
    return lexicon._replace(lemmas=["", *(lemma for lemma, _ in counts.most_common(size))])
