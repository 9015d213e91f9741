"""Which blocks belong together: a statement with its list, its rationale and its other fields."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from reqgraph.loaders.document import wording
from reqgraph.loaders.document.blocks import STATED_LEVELS, Block
from reqgraph.loaders.document.tables import card, has_keys, labelled
from reqgraph.loaders.fields import assign

FIELDS = ("text", "title", "rationale", "priority", "state")


class Passage:
    """A heading, a table, or a paragraph with what continues it. `values` holds the lines of
    each field, and of each other label under the label's own spelling."""

    def __init__(self, block: Block, parent: "Passage | None") -> None:
        self.block, self.parent = block, parent
        self.section: Passage | None = (
            parent if not parent or parent.block.level else parent.section
        )
        self.has_children = False
        self.values: dict[str, list[str]] = defaultdict(list)
        self.links: set[str] = set()
        text = block.text
        if block.key and (named := re.match(r"\(([^()]{1,80})\): +(?=.)", text)):
            self.values["title"], text = [named[1]], text[named.end() :]
        self.lead = text = text if block.level else self._unmarked(text)
        self.marked = "priority" in self.values
        self.states = self.marked or wording.states(text)
        titled = bool(block.key) and wording.is_title(text)
        self.role = ""
        leads = text.endswith(":") and len(text) < 120
        if block.level or (leads and not wording.binds(text)):
            self.role = wording.role(text)
        # A wide passage takes in the paragraphs below it, up to the next key or heading.
        self.wide = titled or bool(block.key and block.level)
        self._titled, self._grown = titled and not block.level, False
        self._field, self._awaited = "text", False
        self._announced_depth = 0
        if text:
            self.values["title" if block.level else "text"].append(text)

    def _unmarked(self, text: str) -> str:
        """A word such as `(Optional)` may be part of the sentence, so only a letter is cut."""
        if not (mark := wording.MARK.search(text, max(0, len(text) - 20))):
            return text
        self.values.setdefault("priority", [mark[1]])
        if len(mark[1]) > 1:
            return text
        rest = text[: mark.start()].rstrip()
        return rest if rest.endswith((".", ":")) else rest + text[mark.end() :].strip()

    @property
    def text(self) -> str:
        return "\n".join(self.values.get("text", ()))

    @property
    def is_filler(self) -> bool:
        return not self.block.is_clause and bool(wording.FILLER.fullmatch(self.text))

    @property
    def _is_open(self) -> bool:
        """Whether a statement has announced something that has not come yet."""
        lines = self.values.get("text") or [""]
        return self._field == "text" and lines[-1].endswith(":") and wording.binds(lines[-1])

    def takes(self, block: Block) -> bool:
        own, deeper = self.block, block.depth > self.block.depth
        if block.aside:
            return (self._field in self.links and deeper) or (block.code and self._is_open)
        if block.rows:
            completes = self._is_open and not any(wording.binds(" ".join(r)) for r in block.rows)
            return (self.wide or completes) and not has_keys(block.rows)
        if block.key and not block.level:
            return self._field in self.links and deeper
        if block.level:
            if not self.wide or block.key or block.level <= own.level:
                return False
            by_look = 0 < own.level <= STATED_LEVELS < block.level and not block.number
            label = wording.field_of(block.text.rstrip(":")) and not block.text.endswith("ments")
            return by_look or bool(label and (own.level or not block.number))
        if block.is_clause and "~" not in own.key:
            return False
        if self.wide:
            return deeper or not own.depth
        if not (deeper or block.depth == own.depth == 0):
            return False
        field = wording.split_attribute(block.text)[0]
        named = bool(own.key or own.is_clause)
        if field and (named or (field not in ("text", "title") and (self.states or own.depth))):
            return True
        if self._awaited or (
            deeper and (own.key or self._grown or (own.depth and not block.label))
        ):
            return True
        if deeper:
            return self._leads(block)
        # A clause that ends in a colon is continued by the paragraphs below it, and stays open.
        self.wide = named and self.lead.endswith(":") and not self._grown
        return self.wide

    def _leads(self, item: Block) -> bool:
        """Whether a list completes this passage, or has items that stand alone."""
        if self.role in ("wanted", "features"):
            return False
        if self.states and self.block.is_clause:
            return True
        if self.lead.endswith(":") and self.states:
            return not wording.binds(item.text)
        if self.lead.endswith(":") and not wording.is_title(self.lead, 4):
            return wording.is_title(item.text, 3)
        if not (self.block.depth or self.block.is_clause) or wording.states(item.text):
            return False
        return not wording.is_title(self.lead, 4) or wording.is_title(item.text, 2)

    def absorb(self, block: Block, mapping: Mapping[str, str]) -> None:
        if block.rows:
            if pairs := card(block.rows) or labelled(block.rows):
                self.fill(pairs, mapping)
            else:
                self._add("text", "\n".join(" | ".join(row) for row in block.rows))
            return
        if block.code and self._field == "text":
            self._add("text", block.text)
            return
        text = f"{block.key} {block.text}".strip()
        field, label, value = wording.split_attribute(f"{text}:" if block.level else text)
        listed = block.depth > self.block.depth and block.label
        if not listed or block.depth < self._announced_depth:
            self._announced_depth = 0
        elif self._is_open and not self._announced_depth:
            self._announced_depth = block.depth
        # In the list after `The form shall show:`, `Status: open or closed` is not a field.
        if field and (field in ("link", "rationale") or not self._announced_depth):
            self._label(field, label, value.rstrip(":") if block.level else value)
            return
        runs_on = self._field == "rationale" or wording.LABELS["remark"].fullmatch(self._field)
        if not (self._awaited or runs_on or (listed and self._field in self.links)):
            self._field = "text"
        self._awaited = self._awaited and bool(listed)
        if listed:
            bullet = block.label if re.search(r"[^\Wo]", block.label) else "-"
            text = f"{'  ' * (block.depth - self.block.depth - 1)}{bullet} {text}"
            self._titled, self._grown = False, True
        elif self.block.depth and not self._grown:
            self._titled, self._grown = wording.is_title(self.lead, 8), True
        self._add(self._field, self._unmarked(text) if self.block.is_clause else text)

    def fill(self, pairs: list[tuple[str, str]], mapping: Mapping[str, str]) -> None:
        fields = {place: f for f, place in assign([label for label, _ in pairs], mapping).items()}
        for place, (label, value) in enumerate(pairs):
            if (field := fields.get(place)) == "id":
                self.block = self.block._replace(key=self.block.key or value)
            elif field:
                self._add(field, value)
            elif value:
                self._label(wording.field_of(label) or "kept", label, value)

    def _label(self, field: str, label: str, value: str) -> None:
        self._field, self._awaited = field if field in FIELDS else label, not value
        if field == "link":
            self.links.add(label)
        if wording.LABELS["text"].fullmatch(label):
            value = f"{label}: {value}".strip()
        if value:
            self._add(self._field, value)

    def _add(self, field: str, line: str) -> None:
        if field == "text" and self._titled:
            self.values["title"] += self.values.pop("text", [])
            self._titled = False
        self.values[field].append(line)


def group(blocks: Iterable[Block], mapping: Mapping[str, str]) -> list[Passage]:
    passages: list[Passage] = []
    above: list[Passage] = []
    last = None
    for block in blocks:
        pairs = card(block.rows)
        keyed_card = "id" in assign([label for label, _ in pairs], mapping) if pairs else False
        if last and not (keyed_card and last.text) and last.takes(block):
            last.absorb(block, mapping)
            continue
        if block.level and block.is_clause:
            # Its number places a heading, whatever large text came between.
            fits = [block.number.startswith(f"{outer.block.number}.") for outer in above]
            del above[max((n for n, fit in enumerate(fits) if fit), default=len(above)) + 1 :]
        while above and not _holds(above[-1].block, block):
            above.pop()
        parent = above[-1] if above else None
        passage = Passage(block._replace(rows=()) if keyed_card else block, parent)
        passages.append(passage)
        if block.aside:
            continue
        if keyed_card:
            passage.fill(pairs, mapping)
        if passage.parent:
            passage.parent.has_children = True
        if not block.rows:
            above.append(passage)
        last = None if block.rows or (block.level and not block.key) else passage
    return passages


def _holds(outer: Block, inner: Block) -> bool:
    if outer.level:
        return not inner.level or inner.level > outer.level
    if inner.level:
        return False
    name, longer = outer.key or outer.number, inner.key or inner.number
    if name and longer.startswith(f"{name}."):
        return True
    return inner.depth > outer.depth and bool(outer.depth or name or outer.text.endswith(":"))
