"""HTML as plain text."""

import re
from html import unescape


def html_text(markup: str) -> str:
    lines = re.sub(r"(?i)<(br|/?(p|div|li|tr))\b[^<>]*>", "\n", " ".join(markup.split()))
    plain = unescape(re.sub(r"<[^<>]*>", "", lines))
    return "\n".join(filter(None, map(str.strip, plain.split("\n"))))
