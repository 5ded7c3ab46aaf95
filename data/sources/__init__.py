"""From bytes or a database to typed tables. What the tables mean is for `data.reading`."""
