"""What may be passed around without telling on anyone."""
