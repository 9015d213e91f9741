"""A small table that any classifier can learn: each class has words of its own."""

import csv
import io
from importlib.util import find_spec

import pytest

WORDING = {
    "SE": ("encrypt passwords against attackers", "hide encrypted passwords from an attacker"),
    "PE": ("respond quickly within seconds", "answer in one second and respond fast"),
    "F": ("print monthly invoices for customers", "send a customer the printed invoice"),
}
ROWS = [
    (project, f"The {project} {part} shall {wording}.", label)
    for project in ("shop", "bank", "clinic", "school")
    for part in ("server", "portal")
    for label, wordings in WORDING.items()
    for wording in wordings
]
TEXTS, LABELS = [row[1] for row in ROWS], [row[2] for row in ROWS]
UNSEEN = {
    "The library shall encrypt each password against attackers.": "SE",
    "The library shall respond quickly within two seconds.": "PE",
    "The library shall print a monthly invoice for the customer.": "F",
}


def table(rows=ROWS, header=("project", "text", "class")):
    csv.writer(text := io.StringIO()).writerows([header, *rows])
    return text.getvalue()


def need_the_extra():
    names = "gensim matplotlib pyswarms simplemma sklearn skops spacy stanza torch transformers"
    for name in names.split():
        if find_spec(name) is None:
            pytest.skip(f"{name} is missing: install reqgraph[train]", allow_module_level=True)
