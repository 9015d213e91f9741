"""Source code, read through tree-sitter."""

from reqgraph.loaders.code.languages import is_source_file
from reqgraph.loaders.code.load import load_code

__all__ = ["is_source_file", "load_code"]
