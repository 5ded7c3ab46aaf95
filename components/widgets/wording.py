from components.widgets.theme import worded as text  # noqa: F401  # SHIM
