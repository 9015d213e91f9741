"""Text as terms, shared by the services."""
