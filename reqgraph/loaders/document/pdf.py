"""The text layer of a PDF, without its running headers and footers."""

import ctypes
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.document import wording
from reqgraph.loaders.document.extract import extract
from reqgraph.loaders.document.lines import Line, paragraphs
from reqgraph.loaders.files import read_bytes
from reqgraph.loaders.items import Items

# The share of a page's height, at its top and at its bottom, where headers and footers stand.
MARGIN = 0.14
_PAGE_NUMBER = re.compile(
    r"(?i)\W{0,3}(page )?(\d{1,4}|[ivx]{1,5})( ?(of|/) ?\d{1,4})?[ \]–-]{0,3}"
)
# PDFium puts this in place of a hyphen at the end of a line, and joins the two lines.
_HYPHEN = "\ufffe"


class _Placed(NamedTuple):
    line: Line
    page: int
    first_baseline: float
    last_baseline: float
    in_margin: bool


def read_pdf(path: Path, items: Items) -> None:
    try:
        with pypdfium2.PdfDocument(read_bytes(path)) as pdf:
            pages = [list(_page(path, page, number)) for number, page in enumerate(pdf, 1)]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ReqgraphError(f"{path} is encrypted. Save a copy without a password.") from error
        raise ReqgraphError(f"{path} is cut short or is not a PDF. Export it again.") from error
    if not any(pages):
        raise ReqgraphError(f"{path} has no text layer. Add one with OCR, such as `ocrmypdf`.")
    if blank := [str(number) for number, page in enumerate(pages, 1) if not page]:
        items.skip(f"{path.name} page {blank[0]}", f"no text layer on page {', '.join(blank)}")
    placed = _without_running_text([line for page in pages for line in page], len(pages))
    extract(paragraphs(_unhyphenated(_spaced(placed))), items)


def _page(path: Path, page: Any, number: int) -> Iterator[_Placed]:
    layer, (_, low, _, high) = page.get_textpage(), page.get_bbox()
    offset = 0
    for line in layer.get_text_range(errors="replace").split("\r\n"):
        if text := line.strip():
            start = offset + len(line) - len(line.lstrip())
            # A bullet has a font of its own, so the style is that of the first word.
            word = len(text) - len(wording.split_label(text)[1] or text)
            first, styled, last = (
                raw.FPDFText_GetCharIndexFromTextIndex(layer, start + shift)
                for shift in (0, word, _units(text) - 1)
            )
            (left, top), (right, bottom) = _origin(layer, first), _origin(layer, last)
            size = min(_size(layer, styled), _size(layer, last))
            bold = _is_bold(layer, styled) and _is_bold(layer, last)
            found = Line(f"{path.name} page {number}", text, left, right, size=size, bold=bold)
            margin = min(top - low, high - top) < MARGIN * (high - low)
            yield _Placed(found, number, top, bottom, margin)
        offset += _units(line) + 2
    page.close()


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _origin(layer: Any, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(layer, index, x, y)
    return x.value, y.value


def _size(layer: Any, index: int) -> float:
    """Many writers set every font at one point, and scale it."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(layer, index, matrix)
    return float(round(raw.FPDFText_GetFontSize(layer, index) * abs(complex(matrix.c, matrix.d))))


def _is_bold(layer: Any, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(layer, index, name, len(name), None)
    return bool(re.search(rb"(?i)bold|black|cmbx|-medi\b", name.value))


def _without_running_text(lines: list[_Placed], pages: int) -> list[_Placed]:
    """Running text stands at one height on many pages, and repeats but for the page number."""
    heights: dict[int, list[tuple[int, str]]] = defaultdict(list)
    running = set()
    for place, placed in enumerate(lines):
        text = placed.line.text
        if placed.in_margin and _PAGE_NUMBER.fullmatch(text):
            running.add(place)
        elif placed.in_margin and not wording.split_attribute(text)[0].startswith(("prio", "rat")):
            numberless = re.sub(r"(?<![\w.-])(\d+|[ivx]+)(?![\w.])", "", text)
            heights[round(placed.first_baseline / 3)].append((place, "".join(numberless.split())))
    for found in heights.values():
        counts = Counter(text for _, text in found)
        repeated = [(place, text) for place, text in found if counts[text] > 1]
        if len(repeated) >= max(pages / 4, len(found) / 2):
            running |= {
                place
                for place, _ in repeated
                if not wording.binds(text := lines[place].line.text)
                and not wording.KEY.fullmatch(text)
                and not wording.MARK.match(text)
            }
    return [placed for place, placed in enumerate(lines) if place not in running]


def _spaced(lines: list[_Placed]) -> list[Line]:
    steps = [
        (above.last_baseline - below.first_baseline) / (below.line.size or 1)
        for above, below in pairwise(lines)
    ]
    usual = sorted(step for step in steps if step > 0.8)
    # The lower quartile is a step within a paragraph, and none is over two lines of type.
    limit = min(usual[len(usual) // 4], 2.3) * 1.25 if usual else 0
    return [
        placed.line._replace(spaced=step > limit)
        for placed, step in zip(lines, [0, *steps], strict=False)
    ]


def _unhyphenated(lines: list[Line]) -> list[Line]:
    """A hyphen at the end of a line goes if the document has the word without it."""
    words = {word for line in lines for word in re.findall(r"\w+", line.text.lower())}

    def mended(match: re.Match[str]) -> str:
        whole = match[0].replace(_HYPHEN, "")
        return whole if whole.lower() in words else match[0].replace(_HYPHEN, "-")

    return [
        line._replace(text=re.sub(rf"[\w{_HYPHEN}]+", mended, line.text))
        if _HYPHEN in line.text
        else line
        for line in lines
    ]
