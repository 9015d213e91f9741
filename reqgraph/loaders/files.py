"""Reading a user's file within a size limit."""

from pathlib import Path

from charset_normalizer import from_bytes

from reqgraph.errors import ReqgraphError


def read_bytes(path: Path, megabytes: int) -> bytes:
    try:
        if path.stat().st_size > megabytes * 1_000_000:
            raise ReqgraphError(f"{path} is larger than the limit of {megabytes} MB.")
        return path.read_bytes()
    except OSError as error:
        raise ReqgraphError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path, megabytes: int) -> str:
    text = from_bytes(read_bytes(path, megabytes), threshold=1.0).best()
    if text is None:
        raise ReqgraphError(f"{path} is not text. Save it as UTF-8.")
    return str(text)
