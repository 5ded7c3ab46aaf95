"""The Compare view, and the same evidence as files."""
