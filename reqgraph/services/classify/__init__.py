"""Labels for requirements: pattern, type, quality and intent."""
