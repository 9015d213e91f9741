"""Requirement and link tables in CSV, TSV and xlsx."""

from reqgraph.loaders.table.load import load_table
from reqgraph.loaders.table.sheets import SUFFIXES

__all__ = ["SUFFIXES", "load_table"]
