"""A message with the page's controls in place of the command line's options."""

import re
import tomllib
from pathlib import Path

from markupsafe import Markup, escape

WORDINGS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def advice(message: str) -> Markup:
    text = str(escape(message))
    if "--" in text or "`" in text:
        for pattern, html in WORDINGS.items():
            text = re.sub(pattern, html, text)
    return Markup(text)
