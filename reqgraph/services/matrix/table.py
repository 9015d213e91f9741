"""The matrix as CSV."""

import csv
import io
from collections import defaultdict

from reqgraph.kg.exports.tables import guarded
from reqgraph.services.matrix.matrix import Matrix

MOST_ROWS = 5_000  # an empty cell costs a comma too, so this many rows are 25 MB


def matrix_csv(matrix: Matrix) -> bytes:
    marked: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for mark in matrix.marks:
        marked[mark.row][mark.column].append(mark.words())
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["Requirement", "Text", "Cluster", *(guarded(r.name) for r in matrix.rows)])
    for place, row in enumerate(matrix.rows):
        cells = [""] * len(matrix.rows)
        cells[place] = "\\"
        for column, words in marked[place].items():
            cells[column] = guarded("; ".join(words))
        writer.writerow([guarded(row.name), guarded(row.text), row.cluster, *cells])
    return out.getvalue().encode("utf-8-sig")  # without the mark, Excel reads another encoding
