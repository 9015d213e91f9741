"""Each requirement's risk: a documented score, or a model trained on a team's history."""
