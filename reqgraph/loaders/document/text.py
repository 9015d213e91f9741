"""Plain text: one item a line, or a specification whose paragraphs are wrapped."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from reqgraph.loaders.document import wording
from reqgraph.loaders.document.blocks import Block
from reqgraph.loaders.document.extract import extract
from reqgraph.loaders.document.lines import Line, paragraphs
from reqgraph.loaders.files import read_text
from reqgraph.loaders.items import Items

_RULE = re.compile(r"([=~*_-])\1{2,}")
_HASHES = re.compile(r"(#{1,6}) +")
_STORY_PART = re.compile(r"(?i)(I (want|need|would|can)|I['’]d|so that|so I)\b")
_ROLE = re.compile(r"(?i)\bas (an?|the) ")
_TAG = re.compile(r"#\w+#|\[\w+\]")


def read_text_document(path: Path, items: Items) -> None:
    raw = read_text(path).splitlines()
    lines = _with_whole_stories(_without_shared_tag(_lines(path, raw), items))
    if _is_wrapped(lines):
        extract(paragraphs(lines), items)
    else:
        blocks = [_block(line, below) for line, below in pairwise([*lines, Line("", "", 0, 0)])]
        stated = sum(wording.states(block.text) for block in blocks)
        if 2 * stated > len(blocks):
            blocks = [b._replace(bold=b.bold or _is_group(b.text)) for b in blocks]
        outlined = any(wording.role(wording.split_label(b.text)[1]) for b in blocks if _heads(b))
        extract(blocks, items, listing=not outlined)
    items.read = sum(bool(line.strip()) for line in raw)


def _lines(path: Path, raw: list[str]) -> list[Line]:
    lines: list[Line] = []
    rules: dict[str, int] = {}
    spaced = True
    for number, line in enumerate(raw, 1):
        text = line.strip()
        if rule := _RULE.fullmatch(text):
            if not spaced and lines[-1].spaced and wording.is_title(lines[-1].text):
                lines[-1] = lines[-1]._replace(level=rules.setdefault(rule[1], len(rules) + 1))
        elif text:
            right = len(line.rstrip().expandtabs())
            left = right - len(text.expandtabs())
            hashes = _HASHES.match(text)
            text, level = (text[hashes.end() :], len(hashes[1])) if hashes else (text, 0)
            bold = text.isupper() and wording.is_title(text) and not wording.split_key(text)[0]
            where = f"{path.name}:{number}"
            lines.append(Line(where, text, left, right, spaced, bold=bold, level=level))
        spaced = bool(rule) or not text
    return lines


def _without_shared_tag(lines: list[Line], items: Items) -> list[Line]:
    tags = Counter(match[0] for line in lines if (match := _TAG.match(line.text)))
    tag, count = tags.most_common(1)[0] if len(tags) == 1 else ("", 0)
    if count < max(2, len(lines) / 2):
        return lines
    items.note(f"{count:,} lines start with {tag}, so that is no key and was left out")
    texts = [line.text.removeprefix(tag).strip() for line in lines]
    return [line._replace(text=text) for line, text in zip(lines, texts, strict=True) if text]


def _with_whole_stories(lines: list[Line]) -> list[Line]:
    """A story's role, goal and benefit often have a line each."""
    groups: list[list[Line]] = []
    for line in lines:
        story = groups[-1] if groups and not line.spaced else []
        started = 0 < len(story) < 3 and _ROLE.search(story[0].text[:60])
        if started and _STORY_PART.match(line.text) and not story[-1].text.endswith("."):
            story.append(line)
        else:
            groups.append([line])
    return [group[0]._replace(text=" ".join(line.text for line in group)) for group in groups]


def _is_wrapped(lines: list[Line]) -> bool:
    """Wrapping leaves long lines that stop in mid-sentence, among lines that start one."""
    broken = sum(
        above.right > 45
        and not (line.spaced or above.text.endswith(".") or wording.opens_block(line.text))
        and not wording.STORY.match(line.text)
        and (line.left > above.left or line.text[0].islower())
        for above, line in pairwise(lines)
    )
    return broken > len(lines) / 20 and not all(line.text[0].islower() for line in lines)


def _block(line: Line, below: Line) -> Block:
    listed = wording.split_label(line.text)[0]
    depth = 1 + min(int(line.left) // 2, 9) if listed else 0
    bold = line.bold or (line.text.endswith(":") and not listed and _is_group(line.text))
    return Block(line.where, line.text, line.level, depth, bold=bold and bool(below.text))


def _is_group(text: str) -> bool:
    return wording.is_title(text, 4) and not wording.opens_block(text)


def _heads(block: Block) -> bool:
    """`Introduction` or `2. Requirements` make a document of what would be a list."""
    numbered = block.text[0].isdigit() and _is_group(wording.split_label(block.text)[1])
    return bool(block.level or block.bold or numbered)
