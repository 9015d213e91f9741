"""Which passages of a document are requirements, and an account of those that are not."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from textwrap import shorten

from reqgraph.loaders.document import wording
from reqgraph.loaders.document.blocks import Block, is_appendix, outline
from reqgraph.loaders.document.passages import FIELDS, Passage, group
from reqgraph.loaders.document.tables import requirement_table
from reqgraph.loaders.fields import PEOPLE, relation_named
from reqgraph.loaders.items import Items
from reqgraph.loaders.table import add_rows
from reqgraph.ontology.batch import Node

KEYED, CLAUSE, STORY = "with a key", "as numbered clauses", "as user stories"
STATED, LISTED = "by a verb such as 'shall'", "as list items under a heading for requirements"
PROSE, LINE = "as prose under a heading for requirements", "one to a line"
WANTED = ("wanted", "features")


def extract(blocks: Iterable[Block], items: Items, *, listing: bool = False) -> None:
    """In a `listing`, every paragraph is meant as an item."""
    _Document(group(outline(blocks), items.mapping), items, listing).store()


class _Document:
    def __init__(self, passages: list[Passage], items: Items, listing: bool) -> None:
        self.passages, self.items, self.listing = passages, items, listing
        self.nodes: dict[Passage, Node | None] = {}
        headings = [passage for passage in passages if passage.block.level]
        tops = [heading for heading in headings if not heading.parent]
        self.title = tops[0] if len(tops) == 1 < len(headings) else None
        self.numbers = {heading.block.number for heading in headings}
        self.roles = self._roles()
        self.tables = {
            p: table
            for p in passages
            if p.block.rows
            and (table := requirement_table(p.block.rows, self.roles[p], items.mapping))
        }
        keyed = [p for p in passages if p.block.key]
        self.traced = any("~" in p.block.key for p in keyed)
        named = len(keyed) + sum(len(rows) for _, rows in self.tables.values())
        binding = [p for p in passages if not p.block.key and wording.binds(p.lead)]
        clauses = sum(p.block.is_clause for p in binding)
        self.has_keys = named + clauses > len(binding) - clauses
        self.structured = {
            p.section for p in passages if p.block.key or p in self.tables or p.block.level
        }
        self.explicit = {p.section for p in passages if p.states or p.block.label}

    def _roles(self) -> dict[Passage, str]:
        """The nearest heading that says anything decides. A title is asked last."""
        if self.title and any(p.role in WANTED and p is not self.title for p in self.passages):
            self.title.role = ""
        roles: dict[Passage, str] = {}
        for passage in self.passages:
            parent = passage.parent
            role = roles[parent] if parent else ""
            if parent and (parent.block.level or role != "boilerplate"):
                role = role if (role, parent.role) == WANTED else parent.role or role
            if role in WANTED and passage.block.level and parent is not self.title:
                if wording.TOPIC.fullmatch(passage.lead):
                    passage.role = ""
                elif wording.QUALITY.fullmatch(passage.lead):
                    passage.role = role
            roles[passage] = role
        return roles

    def _rule(self, passage: Passage) -> str:
        block, text, role = passage.block, passage.text, self.roles[passage]
        if block.aside or block.rows or wording.VOID.fullmatch(text or passage.lead):
            return ""
        binds = wording.binds(text)
        if block.key:
            if not text and (passage.has_children or not block.level):
                return "" if passage.has_children or not passage.values.get("title") else KEYED
            return KEYED if role != "boilerplate" or binds or "~" in block.key else ""
        if block.level or self.traced or role == "boilerplate" or passage.is_filler:
            return ""
        if passage.has_children and (passage.role or not passage.states):
            return ""
        wanted = role == "wanted" or (role == "features" and not self.has_keys)
        if block.is_clause and passage.marked:
            return CLAUSE
        if wording.STORY.match(wording.split_attribute(text)[2]):
            return STORY
        if self.listing:
            return LINE
        if wording.META.match(text) and not (wanted and binds):
            return ""
        if block.is_clause and (binds or wanted):
            return CLAUSE if binds or block.number not in self.numbers else ""
        if role == "background" and binds and "shall" not in text.lower():
            binds = wording.is_one_statement(text) and not block.number
        if (wanted and wording.is_one_statement(text)) or (binds and not self.has_keys):
            return STATED
        if not wanted or (self.has_keys and passage.section in self.structured):
            return STATED if passage.marked and not self.has_keys and block.depth else ""
        direct = passage.parent and passage.parent.role in WANTED
        if block.label:
            return LISTED if direct or not (self.has_keys and wording.is_title(text, 4)) else ""
        if text.endswith(":") or wording.is_title(text, 4):
            return ""
        plain = passage.section not in self.explicit and passage.section not in self.structured
        if passage.states and not self.has_keys:
            return STATED
        return PROSE if direct and (plain or passage.states) else ""

    def store(self) -> None:
        rules = {passage: rule for passage in self.passages if (rule := self._rule(passage))}
        numbers = [p.block.number for p in rules if p.block.number and not p.block.is_clause]
        # Numbers that restart in each list are places, not keys.
        numbered = len(set(numbers)) == len(numbers) == len(rules)
        for passage in self.passages:
            block = passage.block
            if passage in self.tables:
                header, rows = self.tables[passage]
                add_rows(self.items, block.where, "", header, rows, self._node(passage.parent))
            elif passage in rules:
                self._add(passage, block.key or block.number * (block.is_clause or numbered))
        if counts := Counter(rules.values()).most_common():
            self.items.note("Taken: " + "; ".join(f"{n:,} {rule}" for rule, n in counts))
        self._account([p for p in self.passages if p not in self.nodes and p not in self.tables])

    def _add(self, passage: Passage, key: str) -> None:
        where, items = passage.block.where, self.items
        values = {name: "\n".join(lines) for name, lines in passage.values.items()}
        fields = {name: values.pop(name, "") for name in (*FIELDS, *items.mapping)}
        links = []
        for label in sorted(passage.links & values.keys()):
            meaning = relation_named(items.schema, "depends" if label.lower() == "dep" else label)
            targets = _targets(values[label])
            links += [(*meaning, target) for target in targets] if meaning else []
            if meaning and len(targets) >= len(passage.values[label]):
                del values[label]
        people = [n for n in values if PEOPLE.search(n) or wording.field_of(n) == "person"]
        for label in people:
            items.note_at(where, f"not stored, as it may name people: {label!r}")
        columns = {label: value for label, value in values.items() if label not in people}
        kind = "TestCase" if wording.TEST_KEY.match(key) else "Requirement"
        items.read += 1
        under = self._node(passage.parent)
        node = items.add(where, kind, fields | {"id": key}, columns, under=under)
        self.nodes[passage] = node
        for relation, inverse, target in links if node else ():
            start, end = (target, node or "") if inverse else (node or "", target)
            items.link(where, start, relation, end)

    def _node(self, passage: Passage | None) -> Node | None:
        """A heading is stored once an item is found below it."""
        if not passage:
            return None
        if passage not in self.nodes:
            block, under = passage.block, self._node(passage.parent)
            if not (block.level or block.key or block.is_clause or wording.is_title(passage.lead)):
                return under
            title = f"{block.number} {passage.lead.rstrip(':')}".strip()
            fields = {"id": block.key, "title": title}
            self.nodes[passage] = self.items.add(block.where, "Section", fields, under=under)
        return self.nodes[passage]

    def _account(self, rest: list[Passage]) -> None:
        """Each doubtful passage on its own, and then the others by chapter."""
        chapters: dict[Passage | None, list[Passage]] = defaultdict(list)
        for passage in rest:
            block = passage.block
            if block.level and not block.key:
                continue
            self.items.read += 1
            texts = [cell for row in block.rows for cell in row]
            texts += [line for lines in passage.values.values() for line in lines]
            doubts = list(filter(wording.binds, texts))
            if doubts or block.key:
                shown = _excerpt(f"{block.key} {(doubts or [passage.lead])[0]}")
                shown += f" (and {len(doubts) - 1:,} more like it)" * (len(doubts) > 1)
                self.items.skip(block.where, f"not taken, as {self._reason(passage)}: {shown}")
            else:
                chapters[self._chapter(passage)].append(passage)
        for chapter, passages in chapters.items():
            kinds = Counter("table" if p.block.rows else "paragraph" for p in passages)
            counted = " and ".join(f"{n:,} {kind}{'s' * (n > 1)}" for kind, n in kinds.items())
            under = f" under '{chapter.lead}'" if chapter else ""
            self.items.skip(passages[0].block.where, f"no requirement in {counted}{under}")

    def _reason(self, passage: Passage) -> str:
        if passage.block.rows:
            return "its table has no column of requirements"
        if passage.block.aside:
            return "it is code, a caption or a line of the contents"
        if self.roles[passage] == "boilerplate":
            return "its heading is not one for requirements"
        if passage.block.key:
            return "it has no text"
        if passage.is_filler:
            return "it is an example or a placeholder"
        if passage.has_children:
            return "it only introduces a list"
        if self.has_keys or self.traced:
            return "it has no key, and the document's requirements do"
        return "it reads as background"

    def _chapter(self, passage: Passage) -> Passage | None:
        chapter = passage.section
        while chapter and chapter.section and chapter.section is not self.title:
            if chapter.block.number.isdigit() and not is_appendix(chapter.section.block):
                break
            chapter = chapter.section
        return chapter


def _excerpt(text: str) -> str:
    """From shortly before the verb, which is what the reader has to judge."""
    verb = wording.BINDING.search(text)
    start = text.rfind(" ", 0, verb.start() - 50) + 1 if verb and verb.start() > 60 else 0
    return "…" * bool(start) + shorten(text[start : start + 200], 100, placeholder="…")


def _targets(value: str) -> list[str]:
    """Keys, or else the numbers of clauses."""
    found = wording.KEY.findall(value) or [
        word for word in value.replace(",", " ").split() if wording.CLAUSE.fullmatch(word)
    ]
    return list(dict.fromkeys(found))
