"""The stored graph: its stores, the life of a link, queries and exports."""
