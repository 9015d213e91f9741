"""The numbers that Word puts before paragraphs. The file holds only the rules for them."""

import re
from collections import defaultdict

from lxml import etree

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def value(element: etree._Element | None, path: str) -> str:
    """The `val` of the descendant at a path such as `pPr/pStyle`."""
    found = None if element is None else element.find(W + path.replace("/", f"/{W}"))
    return "" if found is None else found.get(f"{W}val", "true")


class Numbering:
    def __init__(self, root: etree._Element) -> None:
        designs = {e.get(f"{W}abstractNumId"): e for e in root.iter(f"{W}abstractNum")}
        linked = {value(design, "styleLink"): name for name, design in designs.items()}
        self._levels: dict[str, dict[int, tuple[int, str, str]]] = defaultdict(dict)
        self._restarts: dict[tuple[str, int], int] = {}
        self._counters: dict[str, dict[int, int]] = {}
        self.style_levels: dict[str, int] = {}
        shared: dict[str | None, dict[int, int]] = defaultdict(dict)
        for entry in root.iter(f"{W}num"):
            name, design = entry.get(f"{W}numId", ""), value(entry, "abstractNumId")
            if link := value(designs.get(design), "numStyleLink"):
                design = linked.get(link) or design
            # Lists of one design count on together, unless one restarts.
            self._counters[name] = shared[design]
            for level in (*designs.get(design, entry).iter(f"{W}lvl"), *entry.iter(f"{W}lvl")):
                depth = int(level.get(f"{W}ilvl", 0))
                start = int(value(level, "start") or 0)
                self._levels[name][depth] = start, value(level, "numFmt"), value(level, "lvlText")
                self.style_levels[value(level, "pStyle")] = depth
            for override in entry.iter(f"{W}lvlOverride"):
                if restart := value(override, "startOverride"):
                    self._restarts[name, int(override.get(f"{W}ilvl", 0))] = int(restart)

    def next_label(self, name: str, depth: int) -> str:
        levels = self._levels.get(name, {})
        if depth not in levels:
            return ""
        start, form, template = levels[depth]
        counters = self._counters[name]
        counters[depth] = self._restarts.pop((name, depth), counters.get(depth, start - 1) + 1)
        for deeper in [level for level in counters if level > depth]:
            del counters[deeper]

        def number(match: re.Match[str]) -> str:
            first, form, _ = levels.get(level := int(match[1]) - 1, (1, "", ""))
            return _spelled(counters.setdefault(level, first), form)

        return "-" if form == "bullet" else re.sub(r"%(\d)", number, template).strip()


def _spelled(number: int, form: str) -> str:
    if form.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * min((number + 25) // 26, 30)
    elif form.endswith("Roman") and number < 40:
        text = "x" * (number // 10) + _ROMAN[number % 10]
    else:
        text = f"{number:02}" if form == "decimalZero" else str(number)
    return text.upper() if form.startswith("upper") else text
