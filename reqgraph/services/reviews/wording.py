"""A need as one requirement, in its reviewers' own words."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence, Set
from functools import lru_cache, partial
from pathlib import Path

from Stemmer import Stemmer

from reqgraph.services.text.terms import STOPWORDS

_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
EMPTY = frozenset(_WORDS["empty"].split()) | STOPWORDS["english"]
TEMPLATES, THEMES = (
    [(re.compile(rule["pattern"], re.I | re.X), rule["text"]) for rule in _WORDS[name]]
    for name in ("templates", "themes")
)
END, AGAINST, UNUSABLE = (
    re.compile(_WORDS[name], re.I | re.X) for name in ("end", "against", "unusable")
)
PERSON = {"i": "they", "we": "they", "me": "them", "us": "them", "my": "their", "our": "their"}
PERSON |= {"i'm": "they are", "am": "are", "mine": "theirs", "myself": "themselves"}
_STEMMER = Stemmer("english")
LONGEST = 12  # words taken from a review


def content_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[a-z]{2,}", text.lower()) if word not in EMPTY]


@lru_cache(maxsize=50_000)
def stems_of(text: str) -> frozenset[str]:
    return frozenset(_STEMMER.stemWords(content_words(text)))


def worded(sentence: str) -> tuple[str, str] | None:
    """A requirement, and the part of it that the reviewer wrote."""
    for pattern, text in TEMPLATES:
        if match := pattern.search(sentence[:400]):
            if AGAINST.search(sentence, 0, match.start("x")):
                return None
            words = END.sub("", match["x"]).replace("’", "'").split()
            if 0 < len(words) <= LONGEST and content_words(" ".join(words)):
                words = [word.lower() for word in words] if match["x"].isupper() else words
                own = " ".join(PERSON.get(word.lower(), word) for word in words)
                if not UNUSABLE.search(own):
                    stated = text.format_map({**match.groupdict(), "x": own})
                    return stated[0].upper() + stated[1:], own
    return None


def theme(sentence: str, ambient: Set[str]) -> str | None:
    """The general requirement for a sentence with no detail, such as "too slow"."""
    if len(stems_of(sentence) - ambient) <= 3:
        for pattern, text in THEMES:
            rest, found = pattern.subn(" ", sentence)
            if found and stems_of(rest) <= ambient:
                return str(text)
    return None


def statement(sentences: Sequence[str], intent: str, ambient: Set[str]) -> str | None:
    """`sentences` come with the most typical first. None if they have no subject in common.

    A wording is used only if the others bear it out, so that no side remark stands for them all.
    """
    stems = [stems_of(sentence) - ambient for sentence in sentences]
    counts = Counter(stem for own in stems for stem in own)
    enough = max(2, len(sentences) / 3) if len(sentences) > 1 else 1
    common = {stem for stem, count in counts.items() if count >= enough}
    # A wish for slow motion or a battery widget is no complaint.
    for pattern, text in THEMES if intent != "feature" else ():
        rests = [
            stems_of(rest) - ambient
            for rest, found in map(partial(pattern.subn, " "), sentences)
            if found
        ]
        general = (
            len(rests[0]) <= 3 if len(rests) == 1 else not any(rest & common for rest in rests)
        )
        if 2 * len(rests) > len(sentences) and general:
            return str(text)
    options = []
    for at, sentence in enumerate(sentences):
        if (
            stems[at] & common
            and (found := worded(sentence))
            and (own := stems_of(found[1])) & common
        ):
            borne = sum(counts[stem] / len(sentences) - 0.4 for stem in own)
            options.append((borne - 0.08 * at, found[0]))
    if options:
        return max(options)[1]
    if not common and len(sentences) < 6:
        return None
    quote = max(
        zip(sentences[:5], stems, strict=False),
        key=lambda pair: len(pair[1] & common) - len(pair[0]) / 100,
    )[0][:200].strip(' .!"')
    return (
        f'The app shall {"fix this fault" if intent == "bug" else "meet this request"}: "{quote}".'
    )
