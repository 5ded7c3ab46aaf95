import pytest

from data.samples import demo
from data.store import Store
from models.training import pipeline, studies
from models.training.artifacts import (
    BASELINES,
    HIDDEN_UNITS,
    METHOD_LISTS,
    RECOMMENDATIONS,
    metrics_name,
    metrics_of,
    models_for,
)
from models.training.registry import SIZES
from models.training.settings import Settings
from models.workflows import open_run


@pytest.fixture(scope="session")
def evaluated(tmp_path_factory):
    """A tiny shop of events with every experiment. To save time, networks are small and other sizes repeat size 2."""
    store = Store(tmp_path_factory.mktemp("evaluated"))
    dataset = demo.shop(users=300, items=64, events=True).dataset
    dataset.items.loc[0, "name"] = "</script><b>x</b>"
    run = open_run(store, store.save_dataset(dataset), Settings(hidden=16))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(studies, "UNITS", (8, 16))
        wanted = [RECOMMENDATIONS, BASELINES, HIDDEN_UNITS, METHOD_LISTS]
        pipeline.build(run, [*metrics_of(True, 2), *wanted])
    for model in models_for(events=True):
        for size in SIZES[1:]:
            run.write(metrics_name(model, size), run.read(metrics_name(model, 2)))
    return run
