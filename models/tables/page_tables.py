"""SHIM"""

from models.analysis.sales import last_label
from models.tables.listings import listing

__all__ = ["last_label", "listing"]
