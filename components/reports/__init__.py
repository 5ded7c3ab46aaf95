"""Pages that open offline, and the evidence that they share with the Compare view. No Dash, and no writing to disk."""
