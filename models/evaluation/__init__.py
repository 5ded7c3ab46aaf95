"""How good a map or a set of neighbour lists is."""
