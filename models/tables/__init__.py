"""The tables that can be exported."""
