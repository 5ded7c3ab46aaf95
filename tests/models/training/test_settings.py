import json

import pytest

from data.errors import DataError, TastemapError
from models.embeddings.ncf import NCFConfig
from models.neighbours.dgn import DGNConfig
from models.training.settings import Settings
from models.workflows import open_run


def test_the_data_sets_own_threshold_names_the_same_run(store, run):
    assert open_run(store, run.dataset.key, Settings(like=4)).key == run.key


def test_a_threshold_that_no_rating_reaches_is_refused(store, run):
    with pytest.raises(DataError, match="No rating reaches 6"):
        open_run(store, run.dataset.key, Settings(like=6))


@pytest.mark.parametrize(
    "wrong",
    [
        {"hidden": 0},
        {"hidden": 2.5},
        {"dgn": "typo"},
        {"dgn": "cosine"},
        {"seed": -1},
        {"like": float("nan")},
        {"typo": 1},
        {"models": {"taste": NCFConfig()}},
        {"models": {"typo": NCFConfig()}},
    ],
)
def test_a_wrong_setting_is_refused(wrong):
    with pytest.raises(TastemapError):
        Settings(**wrong)


def test_only_departures_count_as_changed():
    assert Settings(models={"ncf": NCFConfig()}).changed() == {}
    settings = Settings(seed=3, methods={"default": DGNConfig(classifier={"rate": 0})})
    assert settings.changed() == {"seed": 3, "methods": {"default": {"classifier": {"rate": 0}}}}


def test_a_manifest_holds_everything_and_gives_the_settings_back():
    settings = Settings(like=3, models={"ncf": NCFConfig(layers=(8,))})
    manifest = json.loads(json.dumps(settings.manifest()))
    assert manifest == settings.manifest()
    assert manifest["models"]["deepmf"]["config"]["passes"] == 20
    assert Settings.from_manifest(manifest) == settings


def test_earlier_manifests_open_with_todays_configs():
    earlier = {"like": 4.0, "seed": 0, "hidden": 50, "dgn": "default"}
    outdated = {"models": {"taste": {"version": 0, "config": {"gone": 1}}}}
    assert Settings.from_manifest(earlier) == Settings.from_manifest(earlier | outdated) == Settings(like=4, hidden=50)
