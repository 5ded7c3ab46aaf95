"""The Explore view: the map, its toolbar and the panel beside it."""
