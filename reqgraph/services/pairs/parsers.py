"""Stanza and spaCy as sources of Universal Dependencies."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from reqgraph.errors import MissingModelError
from reqgraph.progress import Progress
from reqgraph.services.pairs.backbone import ROOT, Parse, Word, joined, parse_of, read_lexicon

SPACY_MODEL = "REQGRAPH_SPACY_MODEL"
LONGEST = 1_000  # characters; the main clause comes early, and parsers slow down on long texts
CHUNK = 200
HAN = re.compile("[\u4e00-\u9fff]")
# spaCy's English labels are ClearNLP's. Those that backbones read and that differ from UD's:
UNIVERSAL = {
    "ROOT": "root",
    "dobj": "obj",
    "dative": "iobj",
    "nsubjpass": "nsubj:pass",
    "auxpass": "aux:pass",
    "prt": "compound:prt",
}


def parse(texts: Sequence[str], lexicon: str, progress: Progress) -> list[Parse]:
    """Each text in its own language: Chinese if a fifth of its signs are, and else English."""
    terms, found = read_lexicon(lexicon), dict[int, Parse]()
    plain = [" ".join(text.replace("_", " ").split())[:LONGEST] for text in texts]
    languages = ["zh-hans" if 5 * len(HAN.findall(t)) > len(t) else "en" for t in plain]
    for language in sorted(set(languages)):
        places = [at for at, its in enumerate(languages) if its == language]
        model, wanted = os.environ.get(SPACY_MODEL), [plain[at] for at in places]
        trees = _spacy(model, wanted) if model and language == "en" else _stanza(language, wanted)
        for at, words in zip(places, trees, strict=True):
            found[at] = parse_of(joined(words, terms))
            progress("Parsing", len(found), len(texts))
    return [found[at] for at in range(len(texts))]


def from_stanza(document: Any) -> list[Word]:
    words: list[Word] = []
    for sentence in document.sentences:
        start = len(words) - 1  # heads count from 1 in each sentence
        for word in sentence.words:
            head, lemma = start + word.head if word.head else ROOT, word.lemma or word.text
            words.append(Word(word.text, lemma.lower(), word.upos, head, word.deprel))
    return words


def from_spacy(document: Any) -> list[Word]:
    """ClearNLP hangs a noun under its preposition and a predicate under `be`; UD the reverse."""
    heads = [ROOT if token.head.i == token.i else token.head.i for token in document]
    relations = [UNIVERSAL.get(token.dep_, token.dep_) for token in document]
    for token in document:
        lower, upper = token.i, heads[token.i]
        if token.dep_ == "pobj" and relations[upper] in ("prep", "agent", "iobj"):
            nominal = token.head.head.pos_ in ("NOUN", "PROPN", "PRON")
            own = "obl:agent" if relations[upper] == "agent" else "nmod" if nominal else "obl"
            relations[lower], relations[upper] = own, "case"
        elif token.dep_ in ("acomp", "attr") and document[upper].lemma_ == "be":
            relations[lower], relations[upper] = relations[upper], "cop"
        else:
            continue
        above = heads[upper]
        heads = [lower if head == upper else head for head in heads]
        heads[lower], heads[upper] = above, lower
    return [
        Word(token.text, (token.lemma_ or token.text).lower(), token.pos_, head, relation)
        for token, head, relation in zip(document, heads, relations, strict=True)
    ]


def _stanza(language: str, texts: Sequence[str]) -> Iterator[list[Word]]:
    import stanza

    try:
        pipeline = stanza.Pipeline(
            language, processors="tokenize,pos,lemma,depparse", download_method=None, verbose=False
        )
    except Exception as error:  # of Stanza's resources, of torch
        raise MissingModelError(
            f"Stanza has no usable parser for {language}: {str(error).partition('  ')[0]}\n"
            f"Run: python -c \"import stanza; stanza.download('{language}')\""
            + f"\nOr set {SPACY_MODEL} to an English model of spaCy."
            * (language == "en")
        ) from error
    for at in range(0, len(texts), CHUNK):
        yield from map(from_stanza, pipeline.bulk_process(list(texts[at : at + CHUNK])))


def _spacy(model: str, texts: Sequence[str]) -> Iterator[list[Word]]:
    import spacy

    try:
        pipeline = spacy.load(model, exclude=["ner"])
        if pipeline.lang != "en" or not pipeline.has_pipe("parser"):
            raise ValueError("it does not parse English.")
    except (OSError, ValueError) as error:
        raise MissingModelError(
            f"{SPACY_MODEL} names no usable model: {error}\nRun `python -m spacy download "
            "en_core_web_sm` and set it to that name, or to a model's folder with its config.cfg."
        ) from error
    return map(from_spacy, pipeline.pipe(texts, batch_size=CHUNK))
