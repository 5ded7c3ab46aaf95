"""Each study's sentences, tables and charts, for the Compare view and for `tastemap evaluate`."""

from components.reports.evidence.forecast import BACK_TEST
from components.reports.evidence.maps import ALL_MODELS, BY_SIZE, RECOMMENDING
from components.reports.evidence.neighbours import AGAINST_BASELINES, BY_UNITS, CATALOGUE
from models.tables.registry import on_page

STUDIES = (ALL_MODELS, BACK_TEST, CATALOGUE, RECOMMENDING, BY_SIZE, AGAINST_BASELINES, BY_UNITS)

for study in STUDIES:
    on_page(f"compare-{study.name}")(study.export)
