"""Active learning: ask about the pairs that a model is least sure of, and train it again."""
