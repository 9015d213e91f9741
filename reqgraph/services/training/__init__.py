"""Text classifiers that a user trains on a labelled table, and a project may adopt."""
