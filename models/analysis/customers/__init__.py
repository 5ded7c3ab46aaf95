"""Each customer's habits, and what to offer them."""
