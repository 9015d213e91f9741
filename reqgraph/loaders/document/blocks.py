"""What every format is reduced to, and the keys, numbers and headings that only its look shows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.document import wording
from reqgraph.loaders.files import FIELD_CHARACTERS, NESTING
from reqgraph.loaders.table.sheets import check_cells

# Headings known only by their look rank below the nine levels that formats can state.
STATED_LEVELS = 9
_CONTENTS = re.compile(r"(?:\.{4}|(?:\. ){4}|…{2})[ \t]*(?:\d{1,4}|[ivx]{1,6})$")


class Block(NamedTuple):
    """A heading has a `level`, a list item a `depth`, and a table `rows` of cells. `label` is
    a number or bullet. An `aside`, such as code or a line of the contents, is never an item."""

    where: str
    text: str = ""
    level: int = 0
    depth: int = 0
    label: str = ""
    rows: tuple[tuple[str, ...], ...] = ()
    size: float = 0
    bold: bool = False
    aside: bool = False
    code: bool = False
    key: str = ""

    @property
    def number(self) -> str:
        number = self.label.strip("().:")
        return number if number[:1].isdigit() or wording.CLAUSE.fullmatch(number) else ""

    @property
    def is_clause(self) -> bool:
        return "." in self.number


def outline(blocks: Iterable[Block]) -> list[Block]:
    parts = [_labelled(part) for block in blocks for part in _parts(block)]
    return list(_with_keys_of_headings(_with_headings(_with_keys(list(_joined(parts))))))


def _parts(block: Block) -> Iterator[Block]:
    """A line break starts a new block only before a key, a label or another statement."""
    if block.depth > NESTING:
        raise ReqgraphError(f"{block.where}: lists nest deeper than the limit of {NESTING}.")
    if len(block.text) > FIELD_CHARACTERS:
        raise ReqgraphError(f"{block.where}: a paragraph is over {FIELD_CHARACTERS:,} characters.")
    if block.code:
        yield block
        return
    lines = [line.strip() for line in block.text.splitlines() if line.strip()]
    if block.rows:
        check_cells(f"{block.where}: the table", max(map(len, block.rows)), block.rows)
        yield block
    groups = [lines[:1]] if lines else []
    for above, line in pairwise(lines):
        apart = not (block.level or block.aside) and (
            wording.opens_block(line)
            or not wording.split_key(above)[1]
            or wording.split_attribute(above)[0] == "person"
            or (_is_short_field(above) and line[0].isupper())
            or (above.endswith(".") and wording.binds(line) and _is_plain_statement(groups[-1][0]))
        )
        if apart:
            groups.append([line])
        else:
            groups[-1].append(line)
    for place, group in enumerate(groups):
        part = block._replace(text=" ".join(group))
        yield part._replace(label="", depth=part.depth + bool(part.depth)) if place else part


def _is_short_field(line: str) -> bool:
    field, _, value = wording.split_attribute(line)
    return field in ("priority", "state", "kept", "link") and bool(value)


@lru_cache(maxsize=1)  # a paragraph's first line is asked about again for each later one
def _is_plain_statement(line: str) -> bool:
    return wording.binds(line) and not wording.opens_block(line)


def _labelled(block: Block) -> Block:
    label, text = block.label, block.text.replace("\xa0", " ")
    if wording.split_key(label)[0]:
        label, text = "", f"{label.rstrip(':.')}\t{text}"
    elif not (label[:1].isdigit() or block.aside):
        typed, text = wording.split_label(text)
        label = typed or label
    block = block._replace(label=label, text=text)
    if _CONTENTS.search(text[-40:]):
        return block._replace(aside=True, level=0)
    if block.level and wording.binds(text) and len(text.split()) > 4:
        block = block._replace(level=0)
    if block.is_clause or block.level:
        return block._replace(depth=0)
    return block._replace(depth=block.depth or int(bool(label)))


def _joined(blocks: list[Block]) -> Iterator[Block]:
    """A number on a line of its own belongs to the text below it."""
    number = ""
    for block in blocks:
        if block.text or block.rows:
            yield block._replace(label=number) if number and not block.label else block
        number = "" if block.text or block.rows else block.label


def _with_keys(blocks: list[Block]) -> list[Block]:
    """`MP3 Players ...` starts like a keyed statement, so a key needs punctuation or siblings."""
    splits = [wording.split_key("" if block.aside else block.text) for block in blocks]
    families: dict[str, set[str]] = defaultdict(set)
    clear = set()
    for key, rest, apart in splits:
        families[wording.prefix(key)].add(key)
        if apart or not rest[:1].islower():
            clear.add(wording.prefix(key))
    keyed = []
    for block, (key, rest, apart) in zip(blocks, splits, strict=True):
        family = wording.prefix(key)
        usual, siblings = wording.USUAL_PREFIX.fullmatch(family), len(families[family]) > 1
        if rest[:1].islower() and not apart:
            apart = bool(usual and siblings and family not in clear)
        elif usual or siblings or "-" in key or "~" in key:
            apart = True
        else:
            apart = apart and wording.is_one_statement(rest)
        if not (key and apart):
            key, rest = wording.split_trailing_key(block.text)
            key = key if block.level or (wording.binds(rest) and not block.aside) else ""
        keyed.append(block._replace(key=key, text=rest) if key else block)
    return keyed


def _with_headings(blocks: list[Block]) -> list[Block]:
    """Larger type ranks first, and then the depth of the number."""
    sizes: Counter[float] = Counter()
    for block in blocks:
        sizes[block.size] += len(block.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    edge = Block("")
    looks: dict[int, tuple[float, int]] = {}
    for place, block in enumerate(blocks):
        above = blocks[place - 1] if place and place - 1 not in looks else edge
        below = blocks[place + 1] if place + 1 < len(blocks) else edge
        if bare := re.fullmatch(r"(\d{1,2})\s+([A-Z].*)", block.text if not block.label else ""):
            numbered = block._replace(label=bare[1], text=bare[2])
            if block.level or _stands_out(block, body) or below.number.startswith(f"{bare[1]}."):
                block = blocks[place] = numbered
        if _looks_like_heading(block, above, below, body):
            size = block.size if block.size > body + 1 else body
            depth = block.number.count(".") + 1 if block.number else 1 if size > body else 20
            looks[place] = -size, depth
    levels = {look: n for n, look in enumerate(sorted(set(looks.values())), STATED_LEVELS + 1)}
    for place, look in looks.items():
        blocks[place] = blocks[place]._replace(level=levels[look], depth=0)
    top = min((b.level for b in blocks if b.level and b.number.isdigit()), default=0)
    return [b._replace(level=top) if top and is_appendix(b) else b for b in blocks]


def is_appendix(block: Block) -> bool:
    named = re.match(r"(?i)(appendix|annex) \w{1,3}\b", block.text)
    return bool(named) and not (block.aside or block.depth) and wording.is_title(block.text)


def _stands_out(block: Block, body: float) -> bool:
    return block.bold or block.size > body + 1


def _looks_like_heading(block: Block, above: Block, below: Block, body: float) -> bool:
    if block.level or block.aside or not block.text or (block.label and not block.number):
        return False
    if not wording.is_title(block.text, 14) or wording.split_attribute(block.text)[0]:
        # `Functional requirements:` is also the label of a field.
        return _stands_out(block, body) and _announces(block.text)
    if _stands_out(block, body):
        return True
    if not block.number or block.key:
        return False
    if below.number.startswith(f"{block.number}." if block.is_clause else f"{block.number}.1"):
        return True
    if wording.role(block.text) == "boilerplate" and block.depth < 2 and not below.number:
        return True
    if wording.MARK.search(block.text) or not below.where or below.is_clause:
        return False
    if block.is_clause or _announces(block.text):
        return True
    in_list = above.depth == block.depth and above.number and not above.is_clause
    if below.number:
        return block.text.endswith(":") and below.depth > block.depth
    return not in_list and block.depth == 1 and wording.is_title(block.text, 6) and not below.level


def _announces(text: str) -> bool:
    plural = text.rstrip(":").endswith(("s", "S"))
    return plural and wording.is_title(text, 6) and wording.role(text) in ("wanted", "features")


def _with_keys_of_headings(blocks: list[Block]) -> Iterator[Block]:
    """A key alone below a heading makes that heading the title, unless more keys follow."""
    starts = [place for place, block in enumerate(blocks) if block.level or not place]
    for start, end in pairwise([*starts, len(blocks)]):
        heading, *body = blocks[start:end]
        if heading.level and not heading.key and body and body[0].key and not body[0].text:
            alone = not any(block.key and not block.depth for block in body[1:])
            if "~" in body[0].key or (alone and not _announces(heading.text)):
                heading = heading._replace(key=body.pop(0).key)
        yield heading
        yield from body
