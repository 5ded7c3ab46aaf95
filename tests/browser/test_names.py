"""Names that look like markup, formulas or paths stay text on every view and in the report."""

from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

from components.reports import report
from data.store import Store
from models.training import pipeline
from models.training.artifacts import SEGMENTS

TRAP = '<a href="//x">'
SPRUNG = 'a[*|href="//x"], #planted'


def trapped(table):
    """Every name, heading and category begins with a link, and names also try to end a script."""
    table = table.assign(name=f"{TRAP}</script><i id=planted>=1+1 ../" + table["name"] + TRAP)
    for title in table.columns[2:]:
        if isinstance(table[title].dtype, pd.CategoricalDtype):
            table[title] = table[title].cat.rename_categories(lambda label: TRAP + label)
    return table.rename(columns={title: TRAP + title for title in table.columns[2:]})


@pytest.fixture
def trapped_run(run):
    """The shop's trained artifacts under other names."""
    store, shop = Store(), run.dataset
    dataset = replace(shop, name=f"../{TRAP}", users=trapped(shop.users), items=trapped(shop.items))
    copy = store.open_run(store.save_dataset(dataset), run.settings)
    for name in set(run.artifacts()) - {SEGMENTS}:
        copy.write(name, run.read(name))
    pipeline.build(copy, [SEGMENTS])
    return copy


def test_names_stay_text(serve, trapped_run, page, tmp_path):
    def check(selector):
        expect(page.locator(selector).filter(has_text="<a").first).to_be_attached()
        assert page.evaluate("found => document.querySelectorAll(found).length", SPRUNG) == 0

    def show(**stores):
        page.evaluate("stores => tastemap.set(stores)", stores)

    page.goto(serve(Store().home).url)
    check("#map .overlay .label")
    show(colour=f"items:{TRAP}Category", selection={"kind": "item", "row": 0})
    for selector in ("#map .legendtext", "#panel .panel-title", "#neighbour-list", "#graph svg"):
        check(selector)
    with page.expect_download() as saving:
        page.locator("[data-export=svg][data-plot=map]").click()
    assert not set(saving.value.suggested_filename) & set('/\\<>"')
    assert "<a " not in saving.value.path().read_text()

    show(selection={"kind": "group", "group": {"segment": 0}, "versus": None})
    check("#panel.group")
    show(view="compare")
    check("#compare-left-map svg")
    show(view="data")
    check("#data-details")

    (tmp_path / "report.html").write_text(report.page(trapped_run), encoding="utf-8")
    page.route("http://localhost/report.html", lambda route: route.fulfill(path=tmp_path / "report.html"))
    page.goto("http://localhost/report.html")
    check(".overlay .label")
