"""The sentence encoder: an ONNX model, run on one text at a time, with its results cached."""

import os
from collections.abc import Callable, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reqgraph.errors import MissingModelError
from reqgraph.progress import Progress, silent
from reqgraph.services.cache import Cache
from reqgraph.services.text.shelf import Shelf
from reqgraph.services.text.threads import side_by_side
from reqgraph.services.text.vectors import Array

NAME = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# The shipped weights fit this model alone, so a file must have its digest.
FILES = {
    "tokenizer.json": "8be541999a884ba9bc54047b",
    "onnx/model_quantized.onnx": "c4f7e31fb58653e0bde07845",
}
SIZE = 384
POOLED = 2 * (SIZE + 1)
TOKENS = 256  # the longest text that the model was made for
CHUNK = 1_000
THREADS = 8
SUPPLY = (
    f"Copy {' and '.join(FILES)} from https://huggingface.co/{NAME} into a folder, "
    "and set REQGRAPH_ENCODER to it."
)


class Tokens(NamedTuple):
    """A vector for each token. `words` has each word's first token and its span in the text."""

    text: str
    vectors: Array
    words: list[tuple[int, int, int]]


class _Model(NamedTuple):
    content: Array


_readers: dict[tuple[str | None, Path | None], Callable[[str], Tokens]] = {}


class Encoder:
    """The model loads only if a text is not in the cache, which is a file in `folder`."""

    def __init__(self, folder: Path | None = None, progress: Progress = silent) -> None:
        self._folder, self._shelf = folder, Shelf(folder)
        self._progress = progress

    def vectors(self, texts: Sequence[str], adapter: Path | None = None) -> Array:
        """Rows of length 1."""
        return unpack(self.apply("pooled", pooled, texts, adapter))[0]

    def apply(
        self,
        name: str,
        work: Callable[[Tokens], bytes],
        texts: Sequence[str],
        adapter: Path | None = None,
        *,
        cached_only: bool = False,
    ) -> list[bytes]:
        """`work` on each text's tokens. `name` stands for it in the cache."""
        here = Path(__file__)
        name += files_digest(here, *([here.with_name("adapter.py"), adapter] if adapter else []))
        keys = [fingerprint(f"{name} {text}".encode()) for text in texts]
        found = self._shelf.get(keys)
        missing = [
            pair for pair in dict(zip(keys, texts, strict=True)).items() if pair[0] not in found
        ]
        if missing and not cached_only:
            read = token_reader(adapter, self._folder)
            for start in range(0, len(missing), CHUNK):
                chunk = missing[start : start + CHUNK]
                done = dict(side_by_side(lambda p: (p[0], work(read(p[1]))), chunk, THREADS))
                self._shelf.put(done)
                found.update(done)
                self._progress("Reading texts", start + len(chunk), len(missing))
        return [found.get(key, b"") for key in keys]


def pooled(tokens: Tokens) -> bytes:
    """The text's vector, and the share of its words that are more than one token."""
    mean = tokens.vectors.mean(axis=0)
    ends = [*(first for first, _, _ in tokens.words[1:]), len(tokens.vectors) - 1]
    split = [
        end - first > 1
        for (first, start, stop), end in zip(tokens.words, ends, strict=False)
        if tokens.text[start:stop].isalpha()
    ]
    values = np.append(mean / np.linalg.norm(mean), sum(split) / max(len(split), 1))
    return values.astype(np.float16).tobytes()


def unpack(results: Sequence[bytes]) -> tuple[Array, Array]:
    """What `pooled` gave, from results that start with it."""
    joined = b"".join(result[:POOLED] for result in results)
    values = np.frombuffer(joined, np.float16).reshape(-1, SIZE + 1).astype(np.float32)
    return values[:, :SIZE].copy(), values[:, SIZE]


def fingerprint(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()


def files_digest(*paths: Path) -> str:
    """Encoding is too slow to repeat for every release, so its results name just their own code."""
    return fingerprint(b"".join(path.read_bytes() for path in paths))


def token_reader(
    adapter: Path | None = None, cache_folder: Path | None = None
) -> Callable[[str], Tokens]:
    if (key := (os.environ.get("REQGRAPH_ENCODER"), adapter)) not in _readers:
        _readers[key] = _reader(*key, Cache(cache_folder))
    return _readers[key]


def _adapted(model: bytes, adapter: Path, kept: Cache) -> bytes:
    """Importing onnx to adapt the model takes longer than encoding fifty texts."""

    def adapt() -> _Model:
        from reqgraph.services.text.adapter import adapted

        return _Model(np.frombuffer(adapted(model, adapter), np.uint8))

    return kept.whole("adapted-encoder", _Model, adapt, files_digest(adapter)).content.tobytes()


def _reader(folder: str | None, adapter: Path | None, kept: Cache) -> Callable[[str], Tokens]:
    """Quantised activations are scaled by their batch, so a batch is always one text."""
    vocabulary, model = (_file(name, folder) for name in FILES)
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or the import itself makes a device id
    import onnxruntime
    from tokenizers import Tokenizer

    model = _adapted(model, adapter, kept) if adapter else model
    tokenizer = Tokenizer.from_str(vocabulary.decode())
    tokenizer.no_padding()
    tokenizer.enable_truncation(TOKENS)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def read(text: str) -> Tokens:
        found = tokenizer.encode(text[: 20 * TOKENS])
        ids = np.array([found.ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        words: dict[int, tuple[int, int, int]] = {}
        for at, (word, (start, end)) in enumerate(zip(found.word_ids, found.offsets, strict=True)):
            if word is not None:
                words[word] = (*words.get(word, (at, start))[:2], end)
        return Tokens(text, session.run(None, inputs)[0][0], list(words.values()))

    return read


def _file(name: str, folder: str | None) -> bytes:
    try:
        places = (Path(folder, name), Path(folder, Path(name).name)) if folder else (_fetch(name),)
        content = next(filter(Path.exists, places), places[0]).read_bytes()
    except Exception as error:  # the hub's client raises those of whichever HTTP library it has
        what = f"{folder} has no readable {name}" if folder else f"{NAME} could not be downloaded"
        raise MissingModelError(f"The sentence encoder is missing: {what}. {SUPPLY}") from error
    if fingerprint(content) != FILES[name]:
        raise MissingModelError(f"{name} is damaged or of another model than {NAME}. {SUPPLY}")
    return content


def _fetch(name: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import huggingface_hub as hub

    if isinstance(kept := hub.try_to_load_from_cache(NAME, name, revision=REVISION), str):
        return Path(kept)
    # With no network this fails at once, where the download would keep trying for half a minute.
    hub.get_hf_file_metadata(hub.hf_hub_url(NAME, name, revision=REVISION), timeout=10, token=False)
    return Path(hub.hf_hub_download(NAME, name, revision=REVISION, token=False))
