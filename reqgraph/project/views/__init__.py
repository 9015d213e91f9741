"""The graph as people see it. Nothing here writes."""
