"""Methods that list the items most similar to each item."""
