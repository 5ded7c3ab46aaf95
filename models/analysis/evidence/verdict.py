"""Moved to `models.evaluation.verdict`."""

from models.evaluation.verdict import Verdict as Verdict
