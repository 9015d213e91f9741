"""Which server and model the user has named, and the key that may go there."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import orjson

from reqgraph.errors import ReqgraphError

FILE = "llm.json"
OFF = (
    "No language model is named. Run `reqgraph llm use URL MODEL`, "
    "or set both REQGRAPH_LLM_URL and REQGRAPH_LLM_MODEL."
)


class Settings(NamedTuple):
    """`timeout` is in seconds; `context` and `max_tokens`, the longest reply, are in tokens."""

    url: str
    model: str
    timeout: int = 120
    workers: int = 4
    context: int = 4096  # Ollama's default, beyond which it drops text without a word
    max_tokens: int = 1024

    @property
    def key_variable(self) -> str | None:
        """OpenAI's key is often in the environment for other tools, and goes to no one else."""
        names = ["REQGRAPH_LLM_KEY"]
        names += ["OPENAI_API_KEY"] * (urlsplit(self.url)[:2] == ("https", "api.openai.com"))
        return next((name for name in names if os.environ.get(name, "").strip()), None)

    def key(self) -> str:
        key = os.environ[name].strip() if (name := self.key_variable) else ""
        if not (key.isascii() and key.isprintable()):
            raise ReqgraphError(f"{name} has characters that no key has.")
        return key


def checked(settings: Settings) -> Settings:
    """No message repeats the URL, which may hold a password."""
    url, model, *limits = settings
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or " " in url or not url.isprintable():
        raise ReqgraphError("The server's URL has the form http://HOST:PORT/v1 or https://HOST/v1.")
    if set("@?#") & set(url):
        raise ReqgraphError("The URL must have no password or query. Set REQGRAPH_LLM_KEY.")
    if not model.strip():
        raise ReqgraphError("The model's name is empty.")
    if min(limits) < 1 or settings.max_tokens >= settings.context:
        raise ReqgraphError("Each limit is 1 or more, and --max-tokens is less than --context.")
    return settings._replace(url=url.rstrip("/"), model=model.strip())


def read_settings(folder: Path) -> Settings | None:
    """The environment overrides the folder."""
    path = folder / FILE
    try:
        values = orjson.loads(path.read_bytes()) if path.exists() else {}
        for name in ("url", "model"):
            values[name] = os.environ.get(f"REQGRAPH_LLM_{name.upper()}") or values.get(name)
        return checked(Settings(**values)) if values["url"] and values["model"] else None
    except (ValueError, TypeError, AttributeError) as error:
        raise ReqgraphError(f"{path} is damaged. Run `reqgraph llm use URL MODEL`.") from error
