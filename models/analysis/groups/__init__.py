"""Groups of users, and how they differ."""
