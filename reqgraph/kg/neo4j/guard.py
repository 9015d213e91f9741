"""What a user's Cypher may not ask of a server. Community has no privileges to deny it with."""

import re

from reqgraph.errors import ReqgraphError

ESCAPE = re.compile(r"\\u+([0-9a-fA-F]{4})")
# Strings and comments, then quoted names, words and ASCII punctuation. Any other sign only
# separates tokens, so that no kind of space can hide a keyword.
TOKEN = re.compile(
    r"""(?P<text>"(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?)|(?P<comment>//[^\r\n]*|/\*.*?(?:\*/|\Z))"""
    r"|`[^`]*`?|[A-Z0-9_]+|[!-~]",
    re.DOTALL,
)
PROCEDURES = ("db.labels", "db.propertyKeys", "db.relationshipTypes", "db.schema.visualization")
ALLOWED_CALL = re.compile(rf"\bCALL (?:{'|'.join(map(re.escape, PROCEDURES)).upper()})(?![\w.])")
KEYWORD = r"(?<![^ .])(?:\d\w*)?"  # a keyword may follow a number with no space, as in `1LOAD`
BUILT_IN = "DATE|DATETIME|DURATION|LOCALDATETIME|LOCALTIME|POINT|TIME|VECTOR"
AFTER_NAME = "AND|AS|ASC|DESC|IN|IS|LIMIT|MATCH|OR|ORDER|RETURN|WHERE|WITH"  # `call` as a variable
PROCEDURE = rf"CALL (?!(?:{AFTER_NAME})(?![\w.]))[\w`]"
REFUSED = {
    KEYWORD + r"LOAD CSV\b": "LOAD CSV is refused: queries reach no file and no network.",
    KEYWORD + r"(TERMINATE|SHOW) (TRANSACTION|SETTING)": "Commands for the server are refused.",
    KEYWORD + PROCEDURE: f"Procedures other than {', '.join(PROCEDURES)} are refused.",
    rf"(?<![^ ])(?!(?:{BUILT_IN})\.)[\w`]*+\.\S*+ \(|` \(": (
        "Functions of plug-ins are refused: they may reach a file or the network."
    ),
}


def check_cypher(text: str) -> None:
    """Refuse what could read a file or an address: LOAD CSV, procedures and plug-ins."""
    # The server decodes escapes before it parses, so one could spell a keyword or end a string.
    if any(
        int(code, 16) < 128 or chr(int(code, 16)).upper().isascii() for code in ESCAPE.findall(text)
    ):
        raise ReqgraphError(
            "A \\u escape of an ASCII sign is refused. Write the sign, or use --param."
        )
    found = TOKEN.finditer(ESCAPE.sub(" ", text).upper())
    tokens = ["''" if token["text"] else token[0] for token in found if not token["comment"]]
    # With one space between tokens and nothing inside strings or quoted names, patterns are exact.
    plain = " ".join("`" if token[0] == "`" else token for token in tokens).replace(" . ", ".")
    plain = ALLOWED_CALL.sub(" ", plain)
    for pattern, why in REFUSED.items():
        if re.search(pattern, plain):
            raise ReqgraphError(why)
