"""Tables of requirements, links, reviews or risks: CSV, workbooks and JSON records."""

from reqgraph.loaders.table.header import Header, find_header, has_header
from reqgraph.loaders.table.load import (
    add_rows,
    read_links,
    read_requirements,
    read_reviews,
    read_risks,
    read_table,
)
from reqgraph.loaders.table.sheets import Row

__all__ = [
    "Header",
    "Row",
    "add_rows",
    "find_header",
    "has_header",
    "read_links",
    "read_requirements",
    "read_reviews",
    "read_risks",
    "read_table",
]
