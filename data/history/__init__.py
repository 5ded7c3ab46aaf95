"""The data set: its lines, its orders, its calendar, and the rule that merges newer lines."""
