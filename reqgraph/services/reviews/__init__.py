"""From app reviews to a ranked list of needs."""
