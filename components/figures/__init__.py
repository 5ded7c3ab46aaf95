"""Figures as plain dictionaries, built without a server."""
