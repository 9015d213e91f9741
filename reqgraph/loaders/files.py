"""Reading a user's file within the limits."""

import io
import zipfile
from pathlib import Path

import chardet

from reqgraph.errors import ReqgraphError
from reqgraph.ontology import nesting

MEGABYTES = 100
UNPACKED_MEGABYTES = 1_000
FIELD_CHARACTERS = 1_000_000
NESTING = nesting.NESTING


def read_bytes(path: Path, megabytes: int | None = None) -> bytes:
    megabytes = megabytes or MEGABYTES
    try:
        if path.stat().st_size > megabytes * 1_000_000:
            raise ReqgraphError(f"{path} is larger than the limit of {megabytes} MB.")
        return path.read_bytes()
    except OSError as error:
        raise ReqgraphError(f"{path} cannot be read: {error.strerror}.") from error


def starts_with(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(65_536)
    except OSError as error:
        raise ReqgraphError(f"{path} cannot be read: {error.strerror}.") from error


def decode(path: Path, megabytes: int | None = None) -> tuple[str, str]:
    """The file's text, and the name of its encoding."""
    data = read_bytes(path, megabytes)
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )["encoding"]
    try:
        return data.decode(encoding or ""), encoding or ""
    except (LookupError, UnicodeError) as error:
        raise ReqgraphError(f"{path} is not text. Save it as UTF-8.") from error


def read_text(path: Path, megabytes: int | None = None) -> str:
    return decode(path, megabytes)[0]


def open_zip(path: Path) -> zipfile.ZipFile:
    """`zipfile` reads no more of a member than its stated size, so the sum of those is a bound."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(read_bytes(path)))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise ReqgraphError(f"{path} is cut short or damaged: {error}.") from error
    if sum(member.file_size for member in archive.infolist()) > UNPACKED_MEGABYTES * 1_000_000:
        raise ReqgraphError(f"{path} unpacks to over the limit of {UNPACKED_MEGABYTES:,} MB.")
    return archive
