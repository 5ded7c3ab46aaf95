"""Models that place users and items in one space."""
