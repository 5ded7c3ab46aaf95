"""What a viewer has chosen: the address and the selection."""
