"""Cache files, which may be lost or damaged at any time and then cost only time.

A file starts with one digest of the program, a key and its content. That tells a stale file from a
good one, and so too one that is damaged, half written, or written by two processes at once.
"""

import os
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

SEAL = sha256().digest_size
SHAPING = (".py", ".toml", ".json", ".npz", ".ttl", ".scm")  # code, word lists, weights, grammar


def read_sealed(path: Path, key: bytes = b"") -> bytes | None:
    with suppress(OSError), path.open("rb", buffering=0) as file:
        seal, content = file.read(SEAL), file.read()
        if seal == _seal(path, key, content):
            return content
    return None


def write_sealed(path: Path, content: bytes, key: bytes = b"") -> None:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # it may be a link to another file
        with path.open("xb") as file:
            file.writelines((_seal(path, key, content), content))


@cache
def program() -> str:
    """Stands for Python, the version of each installed package, and reqgraph's code and data."""
    names = [sys.version]
    for place in dict.fromkeys(sys.path):  # asking importlib.metadata takes far longer
        with suppress(OSError):
            names += sorted(n for n in os.listdir(place) if n.endswith("-info"))  # noqa: PTH208
    found = sha256(ascii(names).encode())
    for folder, _, files in sorted(os.walk(Path(__file__).parent)):
        for name in sorted(name for name in files if name.endswith(SHAPING)):
            found.update(Path(folder, name).read_bytes())
    return found.hexdigest()


def _seal(path: Path, key: bytes, content: bytes) -> bytes:
    found = sha256(f"{program()} {path.name} {len(key)} ".encode())
    found.update(key)
    found.update(content)
    return found.digest()
