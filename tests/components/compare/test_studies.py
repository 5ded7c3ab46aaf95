import json
import re
from dataclasses import replace

import pandas as pd
import pytest
from plotly.utils import PlotlyJSONEncoder

from components.compare import cards, lists
from components.compare.headlines import headlines
from components.reports.evidence import STUDIES
from components.reports.evidence.maps import ALL_MODELS, BY_SIZE, RECOMMENDING
from components.reports.evidence.neighbours import AGAINST_BASELINES, BY_UNITS, CATALOGUE
from data.history.splits import RandomSplit
from data.store.folders import Artifact
from models.analysis.items import similar
from models.core.progress import silent
from models.training.artifacts import BASELINES, CATALOGUE_GAIN, RECOMMENDATIONS, metrics_name
from models.training.context import FitContext
from models.training.registry import METHOD_TITLES, SIZES
from models.training.studies import metrics as measure


def rewritten(run, tmp_path, artifacts):
    """The run's data with these artifacts alone."""
    tmp_path.mkdir(exist_ok=True)
    other = replace(run, folder=tmp_path, _loaded={})
    for name, artifact in artifacts.items():
        other.write(name, artifact)
    return other


def test_every_map_has_its_unpacking_in_one_frame_and_the_papers_two_keep_theirs(run, tmp_path):
    taste, deepmf = (run.read(metrics_name(model, 2)).facts for model in ("taste", "deepmf"))
    facts = {
        "taste": taste,
        "deepmf": deepmf,
        "published": deepmf | {name: 1.5 * deepmf[name] for name in ("unpacking_users", "unpacking_items", "frame")},
    }
    tested = rewritten(run, tmp_path, {metrics_name(model, 2): Artifact(facts=each) for model, each in facts.items()})
    table = ALL_MODELS.find(tested, 2).table.export().set_index("Model")
    assert table["Unpacking: Users, vs DeepMF"].dropna().to_dict() == {"Published model": pytest.approx(0.5)}
    framed = table["Unpacking, same frame: Users"]
    assert framed["Published model"] == pytest.approx(framed["DeepMF"]) and 0.2 < framed["Taste map"] < 1
    assert table.loc["Taste map"].filter(like="Unpacking:").isna().all()
    assert "+50% vs DeepMF" in str(headlines(tested, "published", 2))
    labels = [
        re.findall(r"children='([A-Z][^']*)', className='explained'", str(headlines(tested, each, 2))) for each in facts
    ]
    assert labels[0][0] == "Unpacking, users" and labels[0] == labels[1] == labels[2]
    assert table.at["DeepMF", "Error: MAE"] == deepmf["mae"]
    assert table.at["Taste map", "Near means liked: How often"] > 0.7


def test_events_show_ranking_in_place_of_error_and_no_published_model(evaluated):
    table = ALL_MODELS.find(evaluated, 2).table.export()
    assert table["Model"].tolist() == ["Taste map", "DeepMF", "NCF"]
    assert table["Held-out ranking"].between(0.1, 1).all()
    assert "Error: MAE" not in table


def test_accuracy_kept_is_worked_out_as_in_the_papers_table(run, tmp_path):
    facts = run.read(metrics_name("taste", 2)).facts
    errors = dict(zip(SIZES, (0.6927, 0.6875, 0.6839, 0.6801), strict=True))
    artifacts = {metrics_name("published", size): Artifact(facts=facts | {"mae": mae}) for size, mae in errors.items()}
    found = BY_SIZE.find(rewritten(run, tmp_path, artifacts), 2)
    assert found.table.frame["kept"].tolist() == pytest.approx([0.9815], abs=5e-5)
    assert found.charts["accuracy"]["layout"]["meta"]["title"].startswith("Error by")
    assert found.charts["accuracy"]["data"][0]["y"] == list(errors.values())


def test_recommendations_beat_the_best_sellers_on_planted_tastes(evaluated):
    ranking = RECOMMENDING.find(evaluated, 2).table.frame.set_index("model")["ranking"]
    assert ranking["Tastemap's recommendations"] > 1.3 * ranking["Best-sellers"]
    assert {"DeepMF, by prediction", "Taste map, by nearness"} <= set(ranking.index)


def test_every_method_has_q_at_every_threshold_and_a_held_out_ranking(evaluated):
    found = AGAINST_BASELINES.find(evaluated, 2)
    table = found.table.export().set_index("Method")
    stored = evaluated.read(BASELINES).tables["quality"].set_index(["method", "nu"])
    assert sorted(table.index) == sorted(METHOD_TITLES.values())
    assert "a ridge regression that alone scores" in found.summary
    assert table.at["Cosine", "Q_item: ν = 2"] == stored.at[("cosine", 2), "q_item"]
    assert table.at["DGN, default", "Held-out ranking"] == stored.at[("default", 0), "ranking"]
    assert "sample" not in found.note


def test_both_networks_are_tested_at_each_size(evaluated):
    found = BY_UNITS.find(evaluated, 2)
    assert found.table.frame["hidden"].tolist() == [8, 16, 8, 16]
    assert [trace["name"] for trace in found.charts["published"]["data"]] == ["ν = 0", "ν = 1", "ν = 2", "ν = 3"]


def test_sampled_metrics_are_labelled_on_the_page_and_in_exported_charts(evaluated, tmp_path):
    artifact = evaluated.read(BASELINES)
    sampled = replace(artifact, facts=artifact.facts | {"q_items": 20, "judged_users": 100})
    found = AGAINST_BASELINES.find(rewritten(evaluated, tmp_path, {BASELINES: sampled}), 2)
    for text in (found.note, found.charts["q-user"]["layout"]["meta"]["caption"]):
        assert "random sample: 20 of 64 products" in text
        assert "random sample: 100 of the" in text


def test_with_nothing_held_out_metrics_are_missing_rather_than_wrong(run, tmp_path):
    artifact = measure(FitContext(run, RandomSplit(share=0)), silent, model="deepmf", dims=2)
    artifacts = {metrics_name("deepmf", size): artifact for size in SIZES}
    artifacts[RECOMMENDATIONS] = Artifact(facts=artifact.facts | {"best_sellers": None})
    thin = rewritten(run, tmp_path, artifacts)

    assert artifact.facts["mae"] is None and artifact.facts["near_is_liked"] is None
    assert "No like was held out" in ALL_MODELS.find(thin, 2).note
    shown = [cards.grid(found.table) for study in STUDIES if (found := study.find(thin, 2))]
    text = json.dumps([shown, headlines(thin, "deepmf", 2)], cls=PlotlyJSONEncoder)
    assert len(shown) == 3 and "nan" not in text


def test_an_items_lists_by_several_methods(evaluated):
    item = lists.chosen_item(evaluated, {"kind": "user", "row": 3})
    table = similar.by_method(evaluated, item, ["cosine", "best-sellers"])
    sellers = table[table["method"] == "Best-sellers"]
    assert sellers["likes"].tolist() == sorted(evaluated.ratings.item_likes, reverse=True)[1:51]
    assert sellers["rank"].tolist() == list(range(1, 51))
    assert table["id"].tolist() == evaluated.dataset.items["id"][table.index].tolist()


def test_the_catalogue_is_credited_only_with_gains_beyond_noise(evaluated, tmp_path):
    rows = [("similar", "all", 900, 0.60, 0.63, 0.02), ("similar", "rare", 200, 0.52, 0.61, 0.01)]
    gain = pd.DataFrame(rows, columns=["measure", "items", "likes", "without", "with", "error"])
    facts = {"columns": ["name"], "listed_without": 40, "listed_with": 64, "judged_users": 9, "eligible_users": 9}
    found, unused = (
        CATALOGUE.find(
            rewritten(evaluated, tmp_path / str(len(tables)), {CATALOGUE_GAIN: Artifact(tables=tables, facts=facts)}), 2
        )
        for tables in ({"gain": gain}, {})
    )
    assert found.table.export()["Difference"].tolist() == ["within noise", "▲ better"]
    assert "helped in 1 of 2 tests" in found.summary and "from 52.0% to 61.0%" in found.summary
    assert unused.table is None and "was not used" in unused.summary
