"""Specifications written as prose. Each format yields blocks, and one extractor finds the items."""
