"""Groups over time, and what changed."""
