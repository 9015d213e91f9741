"""Requirements that cannot both hold, and requirements that say the same."""
