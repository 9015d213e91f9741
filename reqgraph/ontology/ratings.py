"""A team's ratings, such as High, 7 or 40%, on the scale of 1 to 5 that risks have."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

# Where the levels 2 to 5 start. A five-by-five matrix is usually coloured 1-2, 3-6, 8-12, 15-16
# and 20-25; these lie in the gaps.
BANDS = (3, 7, 13, 19)
NUMBER = re.compile(r"(\d{1,3}(?:[.,]\d{1,20})?|[.,]\d{1,20})\s*(%|/\s*(?:5|10|25|100))?")
RANGE = re.compile(r"\b[01]\s*(?:-|–|to|\.\.)\s*(\d{1,3})\b")


class Scale(NamedTuple):
    """`values` has each text that could be read. `top` is that of the bare numbers, if any."""

    values: dict[str, float]
    top: int | None


@cache
def spellings() -> dict[str, Any]:
    import tomllib

    return tomllib.loads(Path(__file__).with_name("ratings.toml").read_text("utf-8"))


def rating_word(text: str) -> int | None:
    """A word outranks a number beside it: in Azure DevOps, `1 - High` is the top. But `2h` and
    `M1` are no ratings."""
    letters = _letters(text)
    return None if len(letters) < 3 and re.search(r"\d", text) else _words().get(letters)


def read_scale(heading: str, texts: Iterable[str]) -> Scale:
    """Bare numbers end where the heading says, as in `Impact (1-3)`, or else at the first of 1,
    5, 10, 25 and 100 that holds them all. Only a level is ever a product of up to 25."""
    values: dict[str, float] = {}
    bare = {}
    for text in set(texts):
        if word := rating_word(text):
            values[text] = word
        elif found := NUMBER.fullmatch(text.strip()):
            number = float(found[1].replace(",", "."))
            if not found[2]:
                bare[text] = number
            elif number <= (own := int(found[2].strip("/% ") or 100)):
                values[text] = _placed(number, own)
    numbers = [number for number in bare.values() if number <= 100]
    if not numbers:
        return Scale(values, None)
    fractions = any(0 < number < 1 for number in numbers)
    product = not re.search("(?i)prob|likel|chance|impact|sever|conseq", heading)
    tops = [*[1] * fractions, 5, 10, *[25] * product, 100]
    stated = 100 if "%" in heading else int(hint[1]) if (hint := RANGE.search(heading)) else 0
    top = stated or next(top for top in tops if max(numbers) <= top)
    return Scale(values | {text: _placed(n, top) for text, n in bare.items() if n <= top}, top)


def level_of(product: float) -> int:
    """The level of a likelihood times an impact."""
    return 1 + bisect_right(BANDS, product)


def whole(rating: float) -> int:
    return int(rating + 0.5)


def _placed(number: float, top: int) -> float:
    if top == 25:
        return level_of(number)
    if top in (1, 100):  # each fifth is a step, with its upper end
        return min(5, max(1, round(5 * number / top + 0.4999, 6)))
    return 1 + 4 * max(0, number - 1) / (top - 1)


@cache
def _words() -> dict[str, int]:
    return {_letters(w): int(n) for n, words in spellings()["words"].items() for w in words}


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.casefold()).removesuffix("risk")
