"""A generated shop's run, followed by one with more users, more items and more ratings."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks.stability import agreement
from benchmarks.update import trained
from data.history.dataset import Dataset
from data.store import formats
from data.store.folders import Artifact
from models.analysis.evidence import conclusions
from models.embeddings.embedding import Embedding
from models.training import pipeline
from models.training.artifacts import FIRST, NEIGHBOURS, SEGMENTS, map_name
from models.training.stored import stored_map, stored_segments
from tests.serving import ROOT

NEW_USERS, CHANGED, NEW_ITEMS = 150, 300, 16  # the first rows of each, so that every earlier row has another number


def part(dataset, kept, users=0, items=0):
    """With only these lines, and without the first rows."""
    lines = dataset.interactions[["user", "item", "rating"]]
    lines = lines[kept & (lines["user"] >= users) & (lines["item"] >= items)].reset_index(drop=True)
    tables = (table[first:].reset_index(drop=True) for table, first in ((dataset.users, users), (dataset.items, items)))
    lines = lines.assign(user=lines["user"] - users, item=lines["item"] - items)
    return Dataset(dataset.name, dataset.kind, dataset.like, *tables, lines)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("succession")


@pytest.fixture(scope="module")
def newer(shop):
    lines = shop.dataset.interactions
    return part(shop.dataset, (lines["item"] >= NEW_ITEMS) | (lines["user"] < NEW_USERS + CHANGED))


@pytest.fixture(scope="module")
def base(newer, folder):
    lines = newer.interactions
    kept = (lines["user"] >= NEW_USERS + CHANGED) | (lines.index % 3 > 0)
    run, _ = trained(folder, part(newer, kept, NEW_USERS, NEW_ITEMS))
    pipeline.build(run, [map_name("taste", 3)])
    return run


@pytest.fixture(scope="module")
def incremental(newer, base, folder):
    run, _ = trained(folder, newer, base, incremental=True)
    pipeline.build(run, [map_name("taste", 3)])
    return run


@pytest.mark.parametrize("dims", [2, 3])
def test_what_is_unchanged_stays_and_the_rest_joins_its_own_taste(base, incremental, shop, dims):
    before, after = (Embedding.from_artifact(run.read(map_name("taste", dims))) for run in (base, incremental))
    assert np.array_equal(after.items[NEW_ITEMS:], before.items)
    assert np.array_equal(after.users[NEW_USERS + CHANGED :], before.users[CHANGED:])
    assert (after.users[NEW_USERS : NEW_USERS + CHANGED] != before.users[:CHANGED]).all()
    for points, tastes in ((after.users[:NEW_USERS], shop.user_taste), (after.items[:NEW_ITEMS], shop.item_taste)):
        nearest = shop.item_taste[NEW_ITEMS:][cdist(points, before.items).argmin(axis=1)]
        assert (nearest == tastes[: len(points)]).mean() > 0.75


def test_segments_carry_on(base, incremental):
    before, after = stored_segments(base), stored_segments(incremental)
    assert (after.ids, after.names, after.colours) == (before.ids, before.names, before.colours)
    assert np.array_equal(after.users[NEW_USERS + CHANGED :], before.users[CHANGED:])
    assert (after.users[NEW_USERS : NEW_USERS + CHANGED] == before.users[:CHANGED]).mean() > 0.7
    assert (after.items[:NEW_ITEMS] >= 0).all()
    assert (incremental.read(NEIGHBOURS).arrays["index"][:NEW_ITEMS, 0] >= 0).all()


def test_a_map_fits_until_tastes_change(newer, base, incremental, folder):
    assert conclusions.freshness(base) is None
    assert conclusions.freshness(incremental).fits
    lines = newer.interactions.assign(item=(newer.interactions["item"] + 5 * (newer.interactions.index % 2)) % 240)
    other = replace(newer, interactions=lines.drop_duplicates(["user", "item"], ignore_index=True))
    found = conclusions.freshness(trained(folder, other, base, incremental=True)[0])
    assert not found.fits and "no longer fits" in found.sentence


def test_a_redraw_faces_the_same_way_and_keeps_its_segments(newer, base, folder):
    run, _ = trained(folder, newer, base)
    before, after = stored_segments(base), stored_segments(run)
    assert agreement(stored_map(run).items[NEW_ITEMS:], stored_map(base).items) > 0.85
    assert np.mean(np.take(after.ids, after.users[NEW_USERS:]) == np.take(before.ids, before.users)) > 0.6
    earlier = dict(zip(before.ids, zip(before.names, before.colours, strict=True), strict=True))
    for id, *looks in zip(after.ids, after.names, after.colours, strict=True):
        assert list(earlier.get(id, looks)) == looks
    assert len(set(after.colours)) == len(set(after.names)) == len(after.ids)


def test_a_base_of_the_earlier_method_is_redrawn_and_named_anew(newer, base, folder):
    flat, found = stored_map(base), base.read(SEGMENTS)
    arrays = {name: found.arrays[name] for name in ("user_segment", "item_segment")}
    bare = Artifact(arrays=arrays, facts={"names": ["Heart"] * len(found.facts["names"])})
    loaded = {
        map_name("taste", 2): replace(flat, weights={}).to_artifact(),
        SEGMENTS: formats.artifact(SEGMENTS, bare, base.key, lambda: base.ratings),
    }
    run, _ = trained(folder, newer, replace(base, _loaded=loaded), incremental=True)
    assert conclusions.freshness(run) is None
    assert set(stored_segments(run).ids) & set(stored_segments(base).ids) and "Heart" not in stored_segments(run).names


def test_carrying_on_needs_no_tensorflow(home, run):
    program = f"""
import sys, tempfile
from dataclasses import replace
from pathlib import Path
from data.store import Store
from models.training import pipeline
base = Store().run({run.key!r})
folder = Path(tempfile.mkdtemp(dir={str(home)!r}))
pipeline.build(replace(base, folder=folder, parent=lambda: base, incremental=True, _loaded={{}}), {FIRST})
assert "tensorflow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
