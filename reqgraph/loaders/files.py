"""Reading a user's file within a size limit."""

from pathlib import Path

import chardet

from reqgraph.errors import ReqgraphError


def read_bytes(path: Path, megabytes: int) -> bytes:
    try:
        if path.stat().st_size > megabytes * 1_000_000:
            raise ReqgraphError(f"{path} is larger than the limit of {megabytes} MB.")
        return path.read_bytes()
    except OSError as error:
        raise ReqgraphError(f"{path} cannot be read: {error.strerror}.") from error


def decode(path: Path, megabytes: int) -> tuple[str, str]:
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


def read_text(path: Path, megabytes: int) -> str:
    return decode(path, megabytes)[0]
