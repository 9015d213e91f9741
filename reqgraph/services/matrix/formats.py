"""The formats that a matrix is written in."""

from pathlib import Path

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Graph
from reqgraph.services.matrix.drawing import matrix_svg
from reqgraph.services.matrix.matrix import Matrix, build_matrix
from reqgraph.services.matrix.table import MOST_ROWS, matrix_csv

FORMATS = {".csv": (matrix_csv, MOST_ROWS), ".svg": (matrix_svg, None)}


def matrix_file(graph: Graph, path: Path, proposed: bool) -> tuple[Matrix, bytes]:
    """The matrix, and its content in the format that the suffix names."""
    if path.suffix.lower() not in FORMATS:
        raise ReqgraphError(f"{path}: the name must end in .csv or .svg.")
    render, limit = FORMATS[path.suffix.lower()]
    matrix = build_matrix(graph, proposed=proposed, limit=limit)
    return matrix, render(matrix)
