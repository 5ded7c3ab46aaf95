import pytest

from components.training.form import read_settings
from components.training.runs import condition, describe
from data.errors import TastemapError
from models.training.settings import Settings


def test_empty_fields_mean_the_defaults():
    assert read_settings("", "", None, "default") == Settings()
    assert read_settings(3.5, 7, 50, "published") == Settings(3.5, 7, 50, "published")


@pytest.mark.parametrize(
    ("seed", "hidden", "dgn"), [(-1, 50, "default"), (0.5, 50, "default"), (0, 10**6, "default"), (0, 50, "x")]
)
def test_settings_out_of_range_are_refused(seed, hidden, dgn):
    with pytest.raises(TastemapError):
        read_settings(4, seed, hidden, dgn)


def test_a_run_is_described_by_what_differs_from_the_defaults(run, store):
    dataset = store.version_facts(run.dataset.key)
    assert describe(run.settings, dataset) == "Default settings"
    assert describe(run.settings | {"like": 4.5, "seed": 2}, dataset) == "Likes from 4.5, seed 2"


def test_a_run_of_a_newer_format_is_listed_as_such_beside_the_others(services, run):
    newer = services.jobs.train(run.dataset.key, Settings(seed=1))
    (services.store.home / "runs" / newer / "manifest.json").write_text('{"format": 99}')
    found = {entry.key: condition(services, entry) for entry in services.store.runs()}
    assert found[run.key] == ("Ready", None)
    assert "Upgrade Tastemap" in found[newer][1]
    assert services.opening == run.key
