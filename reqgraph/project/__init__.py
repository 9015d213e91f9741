"""The use cases. Nothing else starts a write."""
