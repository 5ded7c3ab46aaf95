"""The tables that can be exported, a module for each subject. Importing those fills the registry."""

from models.tables import campaigns, customers, groups, maps, products

__all__ = ["campaigns", "customers", "groups", "maps", "products"]
