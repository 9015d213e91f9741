"""The core that every link service shares: shortlist, score, learn from decisions, cut."""
