"""Impact, plans and checks."""
