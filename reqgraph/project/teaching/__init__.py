"""Training models, active learning, and asking a language model."""
