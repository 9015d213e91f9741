"""Cross-validation of any classifier. An example is only a position and a label."""
