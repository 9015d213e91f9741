"""What a team's own columns say of each requirement's risk."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from reqgraph.ontology.batch import Node
from reqgraph.ontology.ratings import rating_word, read_scale, spellings
from reqgraph.services.estimates import cells, size
from reqgraph.services.risk.signs import Sign

FIELDS = ("level", "probability", "impact", "cost", "duration")


class Rating(NamedTuple):
    """`value` is from 1 to 5, and `cause` quotes the cell."""

    value: float
    cause: str


class Columns:
    """`notes` say which columns were read, how, and what could not be."""

    def __init__(self, nodes: Sequence[Node], settings: Mapping[str, Any]) -> None:
        self._nodes, self._settings = nodes, settings
        self._notes: Counter[str] = Counter()
        self._filled = [node for node in nodes if "columns" in node.properties]
        self._sheets = {node.uri: (node.source, node.part) for node in self._filled}

    @property
    def notes(self) -> list[str]:
        return [f"{note}: {count:,}" if count else note for note, count in self._notes.items()]

    def ratings(self, field: str) -> dict[str, Rating]:
        found: dict[str, Rating] = {}
        for heading, texts in self._columns(field):
            values, top = read_scale(heading, texts.values())
            scale = f", on a scale up to {top}" if top else ""
            self._account(heading, f"{field}{scale}", texts, values)
            found |= {
                uri: Rating(values[text], f"{heading} is {text}")
                for uri, text in texts.items()
                if text in values
            }
        return found

    def signs(self) -> Iterator[Sign]:
        """An estimate counts by how far above the middle of its own column it ranks."""
        for field in ("cost", "duration"):
            for heading, texts in self._columns(field):
                distinct = set(texts.values())
                read = rating_word if distinct & {"H", "h"} else size  # is L low, or large?
                sizes = {text: n for text in distinct if (n := read(text)) is not None}
                self._account(heading, field, texts, sizes)
                order = sorted(sizes[text] for text in texts.values() if text in sizes)
                for uri, text in texts.items():
                    below = bisect_left(order, sizes.get(text, 0)) / max(len(order) - 1, 1)
                    if below > 0.5:
                        cause = f"{heading} is {text}, more than {below:.0%} of the others"
                        yield Sign(uri, field, 2 * below - 1, cause)
        for node in self._nodes:  # a bare number does not say which end is the top
            if (text := node.text("priority")) and (rank := rating_word(text) or 0) > 3:
                yield Sign(node.uri, "priority", rank - 3, f"its priority is {text}")

    def _columns(self, field: str) -> list[tuple[str, dict[str, str]]]:
        """Each sheet's heading, with its cells by URI."""
        named = self._settings[f"{field}_column"]
        sheets: dict[object, tuple[str, dict[str, str]]] = {}
        headings = [named] if named else spellings()["headings"][field]
        for uri, (heading, text) in cells(self._filled, headings).items():
            sheets.setdefault(self._sheets[uri], (heading, {}))[1][uri] = text
        if named and not sheets:
            self._notes[f"No requirement has the column {named!r} of the settings."] = 0
        return list(sheets.values())

    def _account(
        self, heading: str, meaning: str, texts: Mapping[str, str], read: Mapping[str, float]
    ) -> None:
        if read:
            self._notes[f"{heading!r} is read as the {meaning}."] = 0
        if unread := [text for text in texts.values() if text not in read]:
            example = min(unread)[:30]
            self._notes[f"Cells of {heading!r} not understood, as {example!r}"] += len(unread)
