"""Small documents for tests, and what a reader makes of them."""

import json
from pkgutil import resolve_name

from reqgraph.loaders.items import Items
from reqgraph.loaders.kinds import READERS
from reqgraph.ontology.schema import read_schema

SCHEMA = read_schema()
KINDS = {".md": "markdown", ".txt": "text", ".docx": "word", ".pdf": "pdf"}


class Reading:
    def __init__(self, path, **mapping):
        items = Items("spec", SCHEMA, mapping)
        resolve_name(f"reqgraph.loaders.{READERS[KINDS[path.suffix]]}")(path, items)
        self.batch = batch = items.batch()
        self.items = {node.id: node for node in batch.nodes if node.kind != "Section"}
        self.keyed = {key: node.text("text") for key, node in self.items.items()}
        self.texts = [node.text("text") for node in batch.nodes if node.kind != "Section"]
        self.sections = [node.text("title") for node in batch.nodes if node.kind == "Section"]
        self.skipped = "\n".join(f"{where}: {why}" for where, why in batch.problems)
        names = {n.uri: n.text("title") if n.kind == "Section" else n.id for n in batch.nodes}
        self.parents = {names[link.source]: names[link.target] for link in batch.links}
        self.links = {(names.get(a, a), r, names.get(b, b)) for a, r, b, *_ in batch.mentions}

    def columns(self, key):
        return json.loads(self.items[key].text("columns") or "{}")


def pdf(*pages, trailer=""):
    """Each page is a list of (x, y, size, text); type over 10 points is bold."""
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids ["
        + " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
        + "] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >>",
    ]
    for lines in pages:
        stream = "\n".join(
            f"BT /{'B' if size > 10 else 'R'} {size} Tf {x} {y} Td ({text}) Tj ET"
            for x, y, size, text in lines
        )
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {len(objects) + 2} 0 R"
            " /Resources << /Font << /R 3 0 R /B 4 0 R >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{text}xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\n"
        f"startxref\n{len(text)}\n%%EOF\n"
    ).encode()
