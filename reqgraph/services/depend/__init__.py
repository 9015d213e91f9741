"""Links between requirements: what one depends on, and what it refines."""
