"""Moved to `models.analysis.evidence.conclusions`."""

from models.analysis.evidence.conclusions import freshness

assess = freshness
