"""Files for version control: a line that names the format, then one JSON record a line."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import read_bytes

Record = TypeVar("Record")

LINE_END = re.compile(r"\r\n?|\n")  # not `splitlines`, since JSON leaves U+2028 as it is
MARKER = re.compile(r"([<=>|])\1{6}")
HEADER = re.compile(r'\{\s*"reqgraph-(\w+)"\s*:\s*(\d{1,9})\s*\}')


class Format(NamedTuple):
    """`merges`: both sides of a merge conflict are read. Otherwise a conflict is an error."""

    name: str
    version: int
    merges: bool

    def text(self, lines: Iterable[str]) -> str:
        return "\n".join([f'{{"reqgraph-{self.name}":{self.version}}}', *lines, ""])

    def records(self, text: str, place: str, kind: type[Record]) -> Iterator[tuple[str, Record]]:
        """Each record with its place."""
        from pydantic import TypeAdapter, ValidationError

        adapter, headed = TypeAdapter(kind), False
        for number, raw in enumerate(LINE_END.split(text), 1):
            where, line = f"{place}, line {number}", raw.strip("\ufeff \t")
            if MARKER.match(line) and not self.merges:
                raise ReqgraphError(f"{where}: a merge conflict. Resolve it, or write it anew.")
            if not line or MARKER.match(line):
                continue
            if (header := HEADER.fullmatch(line)) and header[1] == self.name:
                if int(header[2]) != self.version:
                    raise ReqgraphError(
                        f"{where}: the format is {header[2]}, not {self.version}. Upgrade reqgraph."
                    )
                headed = True
            elif not headed:
                break
            else:
                try:
                    yield where, adapter.validate_json(line)
                except ValidationError as error:
                    first = error.errors()[0]
                    cause = ": ".join([*map(str, first["loc"]), first["msg"]])
                    raise damaged(where, re.sub(r" line 1\b", "", cause)) from error
        if not headed:
            raise ReqgraphError(
                f"{place} is no {self.name} file of reqgraph: "
                f"its first line must be {self.text([]).strip()}."
            )


def count_records(text: str) -> int:
    """Of a text as `Format.text` gives it."""
    return text.count("\n") - 1


def damaged(where: str, cause: str) -> ReqgraphError:
    return ReqgraphError(f"{where} is damaged ({cause}). Restore the line, or delete it.")


def line_of(record: Any) -> str:
    """Fields that have their default value are left out."""
    return orjson.dumps(record, _fields).decode()


def read_utf8(path: Path) -> str:
    """No encoding is guessed, since one damaged byte would then change every name."""
    content = read_bytes(path)
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ReqgraphError(f"{path}, line {line} is not UTF-8. Save the file as UTF-8.") from error


def _fields(record: Any) -> dict[str, Any]:
    defaults = record._field_defaults
    return {
        name: value
        for name, value in zip(record._fields, record, strict=True)
        if name not in defaults or value != defaults[name]
    }
