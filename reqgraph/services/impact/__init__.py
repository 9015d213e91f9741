"""What a change to some nodes touches."""
