"""Every study, in the order of the page."""

from components.compare.map_studies import ALL_MODELS, BY_SIZE, RECOMMENDING
from components.compare.neighbour_studies import AGAINST_BASELINES, BY_UNITS

STUDIES = (ALL_MODELS, RECOMMENDING, BY_SIZE, AGAINST_BASELINES, BY_UNITS)
