"""What a line's words say about it: its key, its number, its label, and whether it binds."""

import re
import tomllib
from pathlib import Path

from reqgraph.loaders.fields import ALIASES, fold

_WORDS = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))


def _words(group: str, name: str, form: str = "{}") -> re.Pattern[str]:
    return re.compile(form.format(f"(?ix:{_WORDS[group][name]})"))


BINDING, LOOSE = (_words("verbs", name, r"\b{}\b") for name in ("binding", "loose"))
STORY = _words("verbs", "story", r"\W?{}\b")
BOILERPLATE, BACKGROUND = _words("headings", "boilerplate"), _words("headings", "background")
WANTED, FEATURES = (_words("headings", name, r"\b{}\b") for name in ("wanted", "features"))
TOPIC, QUALITY = _words("headings", "topic"), _words("headings", "quality")
USUAL_PREFIX, NEVER_PREFIX = _words("keys", "usual"), _words("keys", "never")
TEST_KEY = _words("keys", "test")
LABELS = {name: _words("labels", name) for name in _WORDS["labels"]}
MARK = _words("phrases", "mark", r"[(\[] ?(?=[A-Z])({}) ?[)\]](?= ?[.:]?$)")
VOID = _words("phrases", "void", r"\W?{}\W{{0,2}}")
FILLER = _words("phrases", "filler", "(?s:{})")
UNFINISHED = _words("phrases", "unfinished")
META = _words("phrases", "meta")
UNIT = _words("phrases", "unit", r"{}\b")

_TRACE_ID = r"[a-zA-Z]{1,20}~[\w.-]{1,200}~\d{1,9}"
_SPELLED = _words("keys", "spelled").pattern
KEY = re.compile(
    rf"(?<![\w~-])(?:{_TRACE_ID}|{_SPELLED} #?\d{{1,6}}(?:\.\d{{1,4}}){{0,6}}"
    r"|(?:[A-Z][A-Z0-9]{0,15}(?:[-_.][A-Za-z0-9]{1,20}){0,6}?[-_.]|[A-Z]{1,10}|[Rr]eq[-_.]?)"
    r"\d{1,8}(?:[-_.]\d{1,6}){0,6}[a-z]?)(?![\w~]|[-.]\w)"
)
_LEADING_KEY = re.compile(
    rf"(?:(?i:(?:req\w{{0,8}} )?(?:id|tag|identifier)):? )?[\[(<{{#]?({KEY.pattern})"
    r"(?:([\])>}#][:.]?|\s?[:|\t]|\.(?=\s|$)|\s[-–—]|[–—]|$)|\s)[\s:–—]*(?:-\s)?"
)
_TRAILING_KEY = re.compile(rf"[\[(]({KEY.pattern})[\])]\.?$")
_NUMBER = re.compile(
    r"(?:\d{1,3}|[A-Z](?=\.\d))(?:\.\d{1,4}){1,12}(?:\.?[a-z])?(?:[.):]?\s+|\.?$|\.(?=[A-Z]))"
    r"|\(?\d{1,5}[a-z]?(?:[.)]\s+|[.)](?=[A-Z][a-z])|\t)"
)
BULLET = re.compile(r"[•◦▪■●○‣·\ue000-\uf8ff]\s*|(?:[-*+–o]|\(?(?:[a-z]|[ivx]{2,4})[.)])\s+")
CLAUSE = re.compile(r"\w+(?:\.\w+)+")
_QUOTED = re.compile(r'“[^“”]{0,400}”|"[^"]{0,400}"')
_FIELDS = {
    name: field
    for field, names in reversed(ALIASES["requirements"].items())
    for name in names
    if field != "id"
} | {"rat": "rationale"}


def binds(text: str) -> bool:
    """A quoted "shall" is talked about, not meant."""
    if STORY.match(text):
        return True
    return bool(BINDING.search(text) and BINDING.search(_QUOTED.sub("", text) or text))


def is_one_statement(text: str) -> bool:
    """Prose uses "must" too, but later in a paragraph, or in a longer one."""
    sentences = re.split(r"(?<=[a-z]{2}\.) +(?=[A-Z])", text, maxsplit=3)
    return binds(sentences[0]) and (len(sentences) < 4 or all(map(binds, sentences)))


def states(text: str) -> bool:
    return binds(text) or bool(LOOSE.search(text))


def is_title(text: str, words: int = 10) -> bool:
    return (
        len(text.split(maxsplit=words)) <= words
        and not text.endswith((".", ",", ";", "!"))
        and not states(text)
    )


def role(title: str) -> str:
    """What a heading says of the text below it, if anything."""
    title = re.sub(r"(?i)^(appendix|annex) \w{1,3}\b\W*", "", title[:200]).rstrip(":. ")
    title = MARK.sub("", title).strip()
    if BOILERPLATE.fullmatch(title):
        return "boilerplate"
    if BACKGROUND.fullmatch(title):
        return "background"
    return "wanted" if WANTED.search(title) else "features" if FEATURES.search(title) else ""


def prefix(key: str) -> str:
    return re.split(r"[\W\d_]", key, maxsplit=1)[0]


def split_key(text: str) -> tuple[str, str, bool]:
    """The key at the start, the rest, and whether punctuation sets the key apart."""
    match = _LEADING_KEY.match(text)
    if not match or NEVER_PREFIX.fullmatch(prefix(match[1])) or re.match(r"[A-Z]\.\d", match[1]):
        return "", text, False
    return match[1], text[match.end() :], match[2] is not None


def split_trailing_key(text: str) -> tuple[str, str]:
    match = _TRAILING_KEY.search(text, max(0, len(text) - 80))
    if not match or NEVER_PREFIX.fullmatch(prefix(match[1])):
        return "", text
    return match[1], text[: match.start()].rstrip()


def split_label(text: str) -> tuple[str, str]:
    """The number or bullet that was typed at the start, and the rest."""
    if match := BULLET.match(text):
        return match[0].strip(), text[match.end() :]
    if match := _NUMBER.match(text):
        number, rest = match[0].strip(), text[match.end() :]
        if not (re.fullmatch(r"\d+\.\d+", number) and (rest[:1].islower() or UNIT.match(rest))):
            return number, rest
    return "", text


def split_attribute(text: str) -> tuple[str, str, str]:
    """For `Rationale: It is the law`, the field or the kind of label, the label and the value."""
    label, colon, value = text.partition(":")
    field = field_of(label.strip()) if colon and len(label) < 40 else ""
    # `Owner: can delete a project` names nobody, but `Owner: Will Ortiz` does.
    if field == "person" and states(" ".join(filter(str.islower, value.split()))):
        field = ""
    return (field, label.strip(), value.strip()) if field else ("", "", text)


def field_of(label: str) -> str:
    kinds = (name for name, pattern in LABELS.items() if pattern.fullmatch(label))
    return _FIELDS.get(fold(label)) or next(kinds, "")


def opens_block(line: str) -> bool:
    """Whether a line starts something of its own, however the line above it ends."""
    key, rest, apart = split_key(line)
    if key:
        return apart or rest[:1].isupper()
    label, rest = split_label(line)
    if label:
        return not (CLAUSE.match(label) and rest[:1].islower())
    return line[:1].isupper() and bool(split_attribute(line)[0])
