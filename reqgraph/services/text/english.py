"""Whether a text is in English, the one language that the encoder knows."""

import re

from reqgraph.services.text.terms import STOPWORDS

LATIN = re.compile(r"[a-zà-öø-ɏḀ-ỿ]+(?:['’][a-z]+)?")
OTHER_SCRIPT = re.compile(r"[^\W\d_a-zà-öø-ɏḀ-ỿ]")
# Function words elsewhere that are everyday words or abbreviations in English.
ALSO_ENGLISH = re.compile(
    "..?|ali|bin|com|con|dan|den|des|die|dos|dove|door|ever|fin|had|han|hat|her|hun|man|met|net|non"
    "|nun|pas|per|pod|plus|sin|sit|son|tag|ten|till|van|vid|war|come|under|over|uno|mine|dim|dell|hat"
)
FOREIGN = {
    word
    for words in STOPWORDS.values()
    for word in words - STOPWORDS["english"]
    if not ALSO_ENGLISH.fullmatch(word)
}
# Words that English shares with its neighbours, such as "a", "in" and "no", show nothing.
ENGLISH = STOPWORDS["english"] - {
    word for language, words in STOPWORDS.items() if language != "english" for word in words
}
STRANGE = 0.5  # share of words outside the encoder's vocabulary; careless English stays below it


def is_foreign(text: str, strange: float) -> bool:
    """`strange` is the share of its words that the encoder had to take apart."""
    text = text.lower()
    words = LATIN.findall(text)
    if not text.isascii() and len(OTHER_SCRIPT.findall(text)) > max(1, sum(map(len, words)) / 2):
        return True
    english = sum(map(ENGLISH.__contains__, words))
    foreign = sum(map(FOREIGN.__contains__, words))
    if foreign > english + 1 or (foreign > english and strange >= STRANGE / 2):
        return True
    # Jargon is strange too, so a short title needs a foreign letter as well.
    glue = sum(word in STOPWORDS["english"] for word in words if len(word) > 1)
    return len(words) > (2 if not "".join(words).isascii() else 4) + 10 * glue and strange > STRANGE
