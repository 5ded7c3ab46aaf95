"""Groups of users who like the same items, and their names."""
