import io
import json
import re

import pandas as pd
import pytest

from components.reports import evaluation
from components.reports.evidence import STUDIES
from models.training import pipeline


@pytest.fixture(scope="module")
def files(evaluated):
    pipeline.build(evaluated, evaluation.artifacts(evaluated))
    return {name: content.decode("utf-8-sig") for name, content in evaluation.files(evaluated).items()}


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_the_folder_holds_the_pages_tables_and_charts(evaluated, files, study):
    found = study.find(evaluated, 2)
    if found.table is None:
        assert f"{study.name}.csv" not in files
        return
    saved = pd.read_csv(io.StringIO(files[f"{study.name}.csv"]))
    pd.testing.assert_frame_equal(saved, found.table.export().reset_index(drop=True))
    for name in found.charts:
        assert all(f'id="{study.name}-{name}"' in files[page] for page in ("index.html", f"{study.name}-{name}.html"))


def test_the_pages_are_marked_as_ours_need_no_network_and_keep_names_as_text(files):
    assert all('<meta name="generator" content="Tastemap">' in files[name][:300] for name in files if ".html" in name)
    page = files["index.html"].replace(files["plotly.js"], "")
    assert "near means bought" in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert "<b>x</b>" not in page


def test_the_maps_draw_no_user_and_no_item_that_few_people_bought(evaluated, files):
    charts = json.loads(re.search(r'type="application/json">(.*?)</script>', files["index.html"])[1])["charts"]
    for model in ("taste", "deepmf"):
        points = [trace for trace in charts[f"map-{model}"]["data"] if trace["type"] != "heatmap"]
        assert {trace["meta"]["side"] for trace in points} == {"items"}
        assert sum(len(trace["text"]) for trace in points) == (evaluated.ratings.item_likes >= 10).sum()
