"""The rules that a team's CI applies to the graph, and the forms of their findings."""
