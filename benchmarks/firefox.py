"""
Walks the main journey in Firefox, and opens each table that it exports in LibreOffice.

    apt-get install firefox-esr libreoffice-calc
    uv pip install marionette-driver
    python -m benchmarks.firefox
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from marionette_driver import By, Keys
from marionette_driver.marionette import Marionette

from benchmarks.timing import show
from components.reports import report
from components.state.link import Link, encode
from data.samples import demo_orders
from data.store import Store
from data.store.runs import Run
from models.analysis import sales
from models.analysis.groups.groups import Filters, GroupSelection
from models.training import pipeline
from models.training.artifacts import FIRST, map_name, metrics_name
from models.training.settings import Settings
from models.workflows import open_run
from tests.serving import Server, free_port, wait_for

FRAGILE = ["=1+1", "007", "1E5", "1234567890123456789", "1-2", "Amélie 東京"]  # ids that a spreadsheet would change


def trained(home: Path) -> Run:
    shop, store = demo_orders.shop().dataset, Store(home)
    ids = [*FRAGILE, *shop.users["id"][len(FRAGILE) :]]
    run = open_run(store, store.save_dataset(replace(shop, users=shop.users.assign(id=ids))), Settings())
    pipeline.build(run, [*FIRST, map_name("deepmf", 2), metrics_name("taste", 2), metrics_name("deepmf", 2)])
    return run


class Viewer:
    """Playwright cannot drive Debian's Firefox, so this uses Mozilla's own protocol."""

    def __init__(self, firefox: Marionette, downloads: Path) -> None:
        self.firefox, self.downloads = firefox, downloads

    def all(self, selector: str) -> list[Any]:
        """Waits until there is one, and the page is at rest."""
        busy = "return !!document.querySelector('.shown [data-dash-is-loading], .dash-graph--pending')"
        wait_for(lambda: self.firefox.find_elements(By.CSS_SELECTOR, selector), selector)
        wait_for(lambda: time.sleep(0.5) or not self.firefox.execute_script(busy), "the page to rest")
        return self.firefox.find_elements(By.CSS_SELECTOR, selector)

    def click(self, selector: str, place: int = 0) -> str:
        """With the mouse, in the middle of the element. Gives its text."""
        element = self.all(selector)[place]
        text = element.get_property("textContent")
        self.firefox.execute_script("arguments[0].scrollIntoView({block: 'nearest'})", [element])
        self.firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).click(element).perform()
        return text

    def sees(self, selector: str, text: str) -> None:
        script = "return document.querySelector(arguments[0])?.textContent.toLowerCase() ?? ''"
        wait_for(lambda: text.lower() in self.firefox.execute_script(script, [selector]), f"{text} in {selector}")

    def save(self, button: str) -> Path:
        before = set(self.downloads.iterdir())
        self.click(button)
        return wait_for(lambda: _finished(set(self.downloads.iterdir()) - before), "a download")


def _finished(new: set[Path]) -> Path | None:
    return next((path for path in new if len(new) == 1 and path.suffix != ".part" and path.stat().st_size), None)


def journey(viewer: Viewer, link: str, run: Run) -> Iterator[str]:
    title, hit = "#panel .panel-title", run.dataset.items["name"].iat[run.ratings.item_likes.argmax()]
    viewer.firefox.navigate(link)
    viewer.sees(title, viewer.click("#map .label.item").rstrip("…"))
    yield "The map, and a click on a name"
    viewer.all("#search")[0].send_keys(hit, Keys.ENTER)
    viewer.sees("#graph .node text", hit)
    viewer.sees(title, viewer.click("#graph .node text", 5))
    yield "Search, and a step through the graph"
    assert all(viewer.save(f"[data-plot={plot}][data-export=png]").stat().st_size > 50_000 for plot in ("graph", "map"))
    yield "The graph and the map as pictures"
    viewer.firefox.navigate(f"{link}&sheet=segments")
    spent = sales.ledger(run, "users")["revenue"].sum()
    for kind in ("csv", "xlsx"):
        assert abs(in_libreoffice(viewer.save(f"#segments-{kind}"))["revenue"].astype(float).sum() - spent) < 1
        yield f"The segments' revenue adds up in LibreOffice, from .{kind}"
    everyone = GroupSelection(group=Filters(filters={}))
    viewer.firefox.navigate(f"{link}&{encode(Link(colour='users:Gender', selection=everyone))}")
    viewer.sees("#map .legend", "Female")
    for kind in ("csv", "xlsx"):
        assert ids_in_libreoffice(viewer.save(f"#members-{kind}")) == run.dataset.users["id"].tolist()
        yield f"Every customer's id is unchanged in LibreOffice, from .{kind}"
    viewer.click("#views [id$=compare]")
    viewer.click("#compare-clear button")
    viewer.sees("#compare-left-map .label.focus", viewer.click("#compare-right-map .label.item"))
    yield "Compare, and a click that shows on both maps"
    (page := viewer.downloads / "report.html").write_text(report.page(run), encoding="utf-8")
    viewer.firefox.navigate(page.as_uri())
    viewer.sees("#heading", viewer.click("#map .label.item").rstrip("…"))
    yield "The report"


def in_libreoffice(path: Path) -> pd.DataFrame:
    """The cells as Calc shows them, once it has opened the file as UTF-8 and run any formulas."""
    out = path.parent.with_name("shown")
    opening = ["--infilter=CSV:44,34,76,1,,0,false,true,false,false,false,0,true"] if path.suffix == ".csv" else []
    profile = f"-env:UserInstallation={out.with_name('profile').as_uri()}"
    convert = "--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", out
    subprocess.run(["soffice", profile, "--headless", *opening, *convert, path], check=True, capture_output=True)
    return pd.read_csv(out / f"{path.stem}.csv", dtype=str, keep_default_na=False, encoding="utf-8-sig")


def ids_in_libreoffice(path: Path) -> list[str]:
    """Less the marks by which a CSV file keeps text as text."""
    ids = in_libreoffice(path)["id"]
    return (ids.str.removeprefix("'").str.removesuffix("\t") if path.suffix == ".csv" else ids).tolist()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, downloads = Path(scratch, "home"), Path(scratch, "saved")
        downloads.mkdir()
        run, prefs = trained(home), {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
        log = str(Path(scratch, "firefox.log"))
        firefox = Marionette(
            bin=shutil.which("firefox-esr"), port=free_port(), headless=True, prefs=prefs, gecko_log=log
        )
        try:
            version = firefox.start_session()["browserVersion"]
            firefox.set_window_rect(width=1366, height=860)
            with Server(home) as server:
                for step in journey(Viewer(firefox, downloads), server.link, run):
                    show(step, f"passed in Firefox {version}")
        finally:
            firefox.cleanup()


if __name__ == "__main__":
    main()
