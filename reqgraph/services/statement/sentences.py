"""Whether a text is English, and which of its sentences states the requirement."""

import re
from collections.abc import Iterator

from reqgraph.services.statement.conditions import CUE
from reqgraph.services.statement.words import (
    DETERMINER,
    LISTS,
    PREPOSITION,
    START,
    VERBS,
    WORD,
    any_of,
    by_phrase,
    key,
    rx,
)
from reqgraph.services.text.terms import STOPWORDS

LONGEST = 2000  # characters read of a sentence: a longer one is a list or a table
MODALITY = by_phrase(LISTS["modals"])
BINDING = ("shall", "must", "should")
MODAL = rx(
    rf"{START}(?<!\bthe\s)(?<!\ba\s)(?<!\bat\s)"
    rf"(?:(?:ca|wo|sha|must|should)n['’]t\b|(?!(?-i:CAN\b|May\s\d)){any_of(MODALITY)})"
)
CONTRACTED = {"can't": "can", "won't": "will", "shan't": "shall"}
STORY = rx(
    r"as (?:(?:an?|the) )?(?P<role>[^,.]{1,80}?),? (?:I|we)"
    r"(?P<no> do not| don['’]t)?(?: want| need| would like|['’]d like| wish"
    r"| can| should| must| expect)\b"
)
ROLE = rx(r"(?:as|given)\b")  # a story or a scenario may have a line for each part
END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bMr)(?<!\bDr)[.!?](?:\s++(?=[A-Z(\"“\d])|(?=The\s))"
    r"(?<!max\.\s)(?<!min\.\s)(?<!approx\.\s)|(?<![:\s])[^\S\n]*+\n[^\S\n]*+\n\s*+(?=[A-Z])"
)
# A number alone is a label only before a capital: "100 users shall" begins with a quantity.
LABEL = re.compile(
    r"\s*+(?:(?:[-*•#]++|\[[^\]\n]{1,30}\]:?|\(?\w{1,3}\)|[A-Za-z][\w.-]{0,30}\d[a-z]?[:.)]"
    r"|(?:[A-Z][\w.-]{0,30}\d|\d[\d.]{0,20})(?:[:).]|\s[-–]|(?=\s++[A-Z][a-z\s])))\s++){0,3}"
)
# A wrapped line goes on in lower case or with a name, and not with "The" or "Upon".
HEADING = rx(
    rf" ?(?!{CUE})([^\n]{{1,150}}?)(?<![\s,;:.!?])[^\S\n]*+\n ?"
    rf"(?=(?-i:[A-Z](?![A-Z]))) ?(?={CUE}|{DETERMINER}|{PREPOSITION})"
)
_OTHER = frozenset().union(*(words for name, words in STOPWORDS.items() if name != "english"))
ENGLISH = (STOPWORDS["english"] | VERBS | MODALITY.keys()) - _OTHER | {"is", "tbd"}
FOREIGN = {word for word in _OTHER - STOPWORDS["english"] - VERBS if len(word) > 1}


def is_english(text: str) -> bool:
    """Needs a sign of English, so a title of two nouns is in no language."""
    words = WORD.findall(text[:LONGEST].lower())
    if "shall" in words:
        return True
    english = sum(word in ENGLISH for word in words)
    return english > sum(word in FOREIGN or not word.isascii() for word in words)


def modal_key(modal: str) -> str:
    word = key(modal).replace("’", "'")
    return CONTRACTED.get(word, word.removesuffix("n't"))


def heading(text: str) -> str:
    """A first line that names the requirement below it, as when a title shares the text's cell."""
    found = HEADING.match(text)
    if not found or MODAL.search(found[1]) or ROLE.match(found[1]) or END.search(found[1]):
        return ""
    line = text[: found.end(1)]
    binds = MODAL.search(text, found.end()) or STORY.match(text, found.end())
    return line if binds and not LABEL.fullmatch(text, 0, found.end()) else ""


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence and where it starts, without a leading key, number or bullet."""
    start, title = 0, len(heading(text))
    ends = (match.end() for match in END.finditer(text, title))
    for end in [title, *ends, len(text)]:
        label = LABEL.match(text, start, end)
        start = label.end() if label else start
        if sentence := text[start:end].rstrip():
            yield start, sentence
        start = end


def binding_sentence(text: str) -> tuple[int, str]:
    """The first that binds, or else the first with any modal, or else the first."""
    best, strength = (0, ""), -1
    for start, whole in sentences(text):
        sentence = whole[:LONGEST]
        modals = [modal_key(modal) for modal in MODAL.findall(sentence)]
        if any(modal in BINDING for modal in modals) or STORY.match(sentence):
            return start, sentence
        if bool(modals) > strength:
            best, strength = (start, sentence), bool(modals)
    return best
