"""Answers about one item, and search."""
