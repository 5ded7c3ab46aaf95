"""The Trends view: segments over time, and what changed."""
