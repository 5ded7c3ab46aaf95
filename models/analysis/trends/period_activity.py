"""Moved to `models.analysis.periods`."""

from models.analysis.periods import buyers_of as buyers_of
