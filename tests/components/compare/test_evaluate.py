import re

import pandas as pd
import pytest

from components.compare import evaluate
from components.compare.studies import STUDIES


@pytest.fixture(scope="module")
def out(evaluated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation") / "not" / "yet"
    evaluate.write(evaluated, folder)
    return folder


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_the_folder_holds_the_pages_tables_and_charts(evaluated, out, study):
    found = study.find(evaluated, 2)
    pd.testing.assert_frame_equal(pd.read_csv(out / f"{study.name}.csv"), found.table.export().reset_index(drop=True))
    for name in found.charts:
        assert "Plotly.newPlot" in (out / f"{study.name}-{name}.html").read_text("utf-8")
        assert f'id="{study.name}-{name}"' in (out / "index.html").read_text("utf-8")


def test_the_pages_need_no_network_keep_names_as_text_and_name_no_user(evaluated, out):
    page = (out / "index.html").read_text("utf-8").replace((out / "plotly.js").read_text("utf-8"), "")
    assert "near means liked" in page
    assert not re.search(r"(src|href)=", page)
    assert "<b>x</b>" not in page
    assert not any(f'"{name}"' in page for name in evaluated.dataset.users["name"])
