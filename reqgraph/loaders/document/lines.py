"""Paragraphs from lines that were broken to fit a page, in a PDF or in plain text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reqgraph.loaders.document import wording
from reqgraph.loaders.document.blocks import Block

_ENDS = (".", ":", "!", "?", ";", ".)", '."', ".”")


class Line(NamedTuple):
    """`left` and `right` are in any one unit. A line is `spaced` if there is a gap above it."""

    where: str
    text: str
    left: float
    right: float
    spaced: bool = False
    size: float = 0
    bold: bool = False
    level: int = 0


def paragraphs(lines: Sequence[Line]) -> Iterator[Block]:
    # Nine lines in ten end before the margin; the longest may be an address or a table.
    margin = sorted(line.right for line in lines)[len(lines) * 9 // 10] if lines else 0
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _continues(groups[-1], line, margin):
            groups[-1].append(line)
        else:
            groups.append([line])
    indents: list[float] = []
    for group in groups:
        first = group[0]
        label = wording.split_label(first.text)[0]
        listed = bool(label) and not wording.CLAUSE.match(label)
        while indents and indents[-1] > first.left - max(1, first.size / 2):
            indents.pop()
        if listed:
            indents.append(first.left)
        elif first.level or first.bold or wording.opens_block(first.text):
            indents.clear()
        text, bold = " ".join(line.text for line in group), all(line.bold for line in group)
        depth = len(indents) + (not listed) if indents else 0
        yield Block(first.where, text, first.level, depth, size=first.size, bold=bold)


def _continues(group: list[Line], line: Line, margin: float) -> bool:
    first, above, text = group[0], group[-1], line.text
    if line.level or above.level:
        return False
    if wording.MARK.match(text) or not wording.split_label(above.text)[1]:
        return not wording.opens_block(text)
    if wording.MARK.search(above.text[-20:]):
        return False
    ended = above.text.endswith(_ENDS)
    letter = (line.right - line.left) / len(text)
    # Text in a table or an indented clause has a narrower margin, hence the eight spare letters.
    full = above.right + letter * (len(text.split()[0]) + 8) > margin
    if wording.opens_block(text):
        unfinished = wording.UNFINISHED.fullmatch(above.text.split()[-1])
        if full and unfinished and not line.spaced and _only_ends_a_sentence(text):
            return True
        # A reference such as `REQ-3.` can land at the start of a line.
        bare = not (wording.split_key(text)[1] and wording.split_label(text)[1])
        return bare and text.endswith(".") and not (ended or line.spaced)
    if abs(line.size - above.size) > 1 or (line.bold != first.bold and not text[0].islower()):
        return False
    if text[0].islower() and not ended:
        return True
    if line.spaced or not wording.split_key(above.text)[1]:
        return False
    named = wording.opens_block(first.text)
    if ended:
        hangs = named and line.left > first.left + letter and not above.text.endswith(":")
        return hangs or (full and (named or not wording.binds(text)))
    heading = first.bold and above.text.endswith(",")
    return full or heading or wording.states(first.text) or wording.states(above.text)


def _only_ends_a_sentence(text: str) -> bool:
    """In `Table 2 and shall stop`, the verb belongs to a sentence that began earlier."""
    verb = wording.BINDING.search(text) or wording.LOOSE.search(text) or wording.STORY.search(text)
    carried = not verb or text[: verb.start()].endswith(" and ")
    return carried and text.endswith(".") and not wording.BULLET.match(text)
