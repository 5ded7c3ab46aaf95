"""`format-2` is a generated shop with one update, as format 2 stored it. Never write it anew."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from components.figures.map import map_figure
from components.reports import report
from data.store import Store
from models import workflows
from models.analysis import periods
from models.analysis.customers import habits
from models.analysis.groups import saved_groups
from models.analysis.trends import changes
from models.training.artifacts import FIRST as FIRST_MAP
from models.training.artifacts import USER_NEIGHBOURS
from models.training.settings import Settings
from models.training.stored import stored_map, stored_segments
from tests.panels import panel

FIRST, UPDATED = "aa1593b32991e0ca", "c33923fe0fa3900b"


@pytest.fixture
def store(tmp_path):
    return Store(shutil.copytree(Path(__file__).with_name("format-2"), tmp_path / "home"))


@pytest.mark.parametrize(("key", "lines", "spend"), [(FIRST, 2483, 121_217.5), (UPDATED, 2941, 143_284.5)])
def test_each_version_opens_with_its_history_and_is_browsed(store, key, lines, spend):
    run = store.run(key)
    assert len(run.dataset.interactions) == lines
    assert run.dataset.interactions["spend"].sum() == pytest.approx(spend)
    assert map_figure(run, stored_map(run))["data"]
    assert "Garden" in str(panel(run, None))
    assert "Garden" in report.page(run)


def test_names_and_groups_are_kept(store):
    (entry,), run = store.datasets(), store.run(UPDATED)
    assert (entry.name, len(entry.versions), entry.current.key) == ("Generated shop", 2, run.version)
    assert sorted(stored_segments(run).names) == ["Garden", "Kitchen", "Parents"]
    ((id, name),) = saved_groups.names(run).items()
    assert (name, saved_groups.mask(run, id).sum()) == ("Spring mailing", 40)


def test_its_versions_have_parents_and_its_names_follow_their_members_to_a_map_that_inherits_nothing(store):
    (entry,), stored = store.datasets(), store.run(UPDATED)
    assert entry.parent(entry.current).key == store.run(FIRST).version
    other, segments = workflows.open_run(store, stored.version, Settings(seed=1)), stored.read("segments")
    other.write("segments", replace(segments, facts=segments.facts | {"ids": ["a", "b", "c"]}))
    assert stored_segments(other).names == stored_segments(stored).names


def test_the_stored_forecast_gives_its_chances(store):
    best = habits.table(store.run(UPDATED)).nlargest(1, "expected_spend").iloc[0]
    assert best[["chance", "expected_spend"]].tolist() == pytest.approx([0.8707, 356.93], rel=1e-3)


def test_a_stored_run_goes_on_training_and_todays_methods_keep_its_map_and_names(store):
    stored = store.run(UPDATED)
    workflows.train(store, stored, [USER_NEIGHBOURS])
    run = workflows.open_run(store, stored.version, Settings())
    workflows.train(store, run, FIRST_MAP)
    assert run.key != stored.key and stored_segments(run).names == stored_segments(stored).names
    assert (stored_map(run).users == stored_map(stored).users).all()
    first, *_, last = periods.covered(run, "week")  # its base is of the same version, so only the history can tell
    sizes = changes.by_segment(run, periods.Comparison(first, last, update=True))
    assert sizes["before"].sum() < sizes["after"].sum() == len(run.dataset.users)
