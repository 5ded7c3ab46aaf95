"""Each study's sentences, tables and charts, for the Compare view and for `tastemap evaluate`."""

from components.reports.evidence.forecast import BACK_TEST
from components.reports.evidence.maps import ALL_MODELS, BY_SIZE, RECOMMENDING
from components.reports.evidence.neighbours import AGAINST_BASELINES, BY_UNITS

STUDIES = (ALL_MODELS, BACK_TEST, RECOMMENDING, BY_SIZE, AGAINST_BASELINES, BY_UNITS)
