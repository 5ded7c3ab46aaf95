"""The page: one module per panel, and figure builders that need no server."""
