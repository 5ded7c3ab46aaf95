"""After an update: an older link leads on to the same view, and a map that no longer fits is redrawn."""

from dataclasses import replace

from playwright.sync_api import expect

from models import labelling, workflows
from models.training.artifacts import FIRST
from models.training.settings import Settings
from tests.browser.exploring import open_map, settle, until_address


def test_an_older_link_leads_on_and_a_stale_map_is_redrawn_with_its_names(page, serve, store, run):
    labelling.rename_segment(store, run, 0, "Early birds")
    lines = run.dataset.interactions
    strayed = lines.assign(item=(lines["item"] + 5 * (lines.index % 2)).astype("int32") % len(run.dataset.items))
    lines = strayed.drop_duplicates(["user", "item"]).sort_values(["user", "item"], ignore_index=True)
    newer = replace(run.dataset, interactions=lines, summary={"update": {"of": run.version}})
    incremental = workflows.open_run(store, store.save_dataset(newer, into=run.version), Settings())
    workflows.train(store, incremental, FIRST)

    open_map(page, f"{serve(store.home).url}?run={run.key}&item=7")
    page.get_by_role("button", name="Open this view there").click()
    until_address(page, run=incremental.key, item="7")
    expect(page.locator("#map-notice")).to_contain_text("no longer fits")
    settle(page)
    page.get_by_role("button", name="Redraw").click()
    until_address(page, run=f"(?!{incremental.key}).*", item=None)
    expect(page.locator("#map .overlay .region", has_text="Early birds")).to_be_visible()
    expect(page.locator("#map-notice")).to_be_empty()
