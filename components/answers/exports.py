"""SHIM"""

from components.widgets.tables import serve as register

__all__ = ["register"]
