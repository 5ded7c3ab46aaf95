"""Who will buy, or like, what in the next 30 days."""
