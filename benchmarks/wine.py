"""
Runs the Windows build under Wine, with a browser on Linux: start, import, training, the map, cancel, export, delete,
a stop during training, and a Celery worker. Wine is not Windows, but it has its pipes, locks and rules for open files.

    apt-get install wine wine64 binutils-mingw-w64-x86-64 chromium redis-server
    python -m benchmarks.wine FOLDER

FOLDER keeps Python for Windows and its packages, which micromamba and uv fetch at the first run.
"""

import argparse
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import Page, expect

from benchmarks import timing
from data.samples import demo
from tests.browser.exploring import export, inspect_png, settle
from tests.serving import ROOT, Command, Server, free_port, is_listening, wait_for
from tests.tab import Tab

NATIVE = "ucrtbase,msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait,vcruntime140,vcruntime140_1"
THROUGH_PIPES = 'exec wine "$@" < <(:) > >(cat) 2>&1'  # under Wine, Python cannot use a file as a standard stream
MISSING_IN_WINE_8 = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


def install(folder: Path) -> None:
    def call(words: str, *more: object) -> None:
        subprocess.run([*words.split(), *map(str, more)], cwd=folder, check=True)

    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "python").exists():
        call("micromamba create -yq --platform win-64 -c conda-forge python=3.11 -p", folder / "python")
    wanted = "-c", ROOT / "constraints.txt", "-r", ROOT / "pyproject.toml", "--extra", "celery"
    call("uv pip install -q --python-platform windows --python-version 3.11 --target packages", *wanted)
    (folder / "forward.def").write_text(MISSING_IN_WINE_8)
    call("x86_64-w64-mingw32-as -o empty.o", os.devnull)
    call("x86_64-w64-mingw32-ld --shared -e 0 -o python/bcryptprimitives.dll empty.o forward.def")


def use_wine(folder: Path) -> dict[str, str]:
    """Makes `Command` and `Server` start the Windows build, and returns the settings that they must be given."""
    python = folder / "python"
    Command.python = ("bash", "-c", THROUGH_PIPES, "wine", str(python / "python.exe"))
    os.environ.update(
        WINEPREFIX=str(folder / "prefix"),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES=f"{NATIVE}=n,b;mscoree,mshtml=",
        WINEPATH=f"Z:{python};Z:{python / 'Library' / 'bin'}",
    )
    as_some_programs_do = ["reg", "add", r"HKCR\.js", "/v", "Content Type", "/d", "text/plain", "/f"]
    subprocess.run(["wine", *as_some_programs_do], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return {"PYTHONPATH": f"Z:{folder / 'packages'}"}


def done(step: str) -> None:
    print(time.strftime("%X"), step, flush=True)


def finish_jobs(page: Page) -> None:
    expect(page.locator(timing.MAP_SHOWN).first).to_be_attached()
    expect(page.locator("#training")).to_be_hidden()
    assert not page.locator("#training-trouble").inner_text()


def train(page: Page, seed: int) -> None:
    page.get_by_role("tab", name="Data").click()
    expect(page.locator("#data-details .panel-title")).to_have_text(page.locator(".dataset-name").inner_text())
    settle(page)  # else the form may yet be replaced, and the seed lost
    if not page.get_by_label("Seed").is_visible():
        page.get_by_text("Expert settings").click()
    page.get_by_label("Seed").fill(str(seed))
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.locator("#training-list")).to_contain_text("Training now")


def stop(server: Server) -> None:
    server.process.send_signal(signal.SIGINT)  # Wine turns it into Ctrl+C
    server.process.wait(60)
    assert not is_listening(server.port)
    assert "Traceback" not in server.output, server.output


def dashboard(page: Page, home: Path, ratings: Path, settings: dict[str, str]) -> None:
    with Server(home, key=None, **settings) as server:
        page.goto(server.link)
        finish_jobs(page)
        done("started, and trained the demo shop")
        page.get_by_role("tab", name="Data").click()
        with page.expect_file_chooser() as chooser:
            page.locator(".dropzone").click()
        chooser.value.set_files(ratings)
        page.locator("#preview-confirm").click()
        expect(page.locator(".dataset-name")).to_contain_text("ratings", ignore_case=True)
        expect(page.locator("#training")).to_be_visible()
        finish_jobs(page)
        done("imported a file, trained it and drew its map")
        assert inspect_png(page, export(page, "map", "png"))[1] > 0.001
        train(page, seed=1)
        page.locator("#training-cancel button").click()
        expect(page.locator("#training")).to_be_hidden()
        done("saved a picture, and cancelled a job")
        train(page, seed=2)
        stop(server)
    with Server(home, key=None, port=server.port, **settings) as server:
        expect(page.locator("body.disconnected")).to_have_count(0)
        finish_jobs(page)
        done("stopped during training, and resumed it")
        page.get_by_role("tab", name="Data").click()
        page.get_by_role("button", name="Delete data set").click()
        page.get_by_role("button", name="Delete this data set").click()
        expect(page.locator("#data-list .data-row")).to_have_count(1)
        assert len(list((home / "runs").iterdir())) == 1
        stop(server)
    done("deleted the data set, and stopped")


def command_line(home: Path, ratings: Path, settings: dict[str, str]) -> None:
    out = home.with_name("export")
    for _ in ("write", "replace"):
        with Command(home, "train", ratings, "--export", out, **settings) as command:
            assert command.process.wait() == 0, command.output
    assert pd.read_csv(out / "users.csv")[["x", "y"]].notna().sum().tolist() == [600, 600]
    done("exported from the command line, twice")


def celery(home: Path, settings: dict[str, str]) -> None:
    port = free_port()
    words = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    settings = settings | {"TASTEMAP_REDIS": f"redis://127.0.0.1:{port}/0"}
    with subprocess.Popen(words, cwd=home.parent, stdout=subprocess.DEVNULL) as redis:
        try:
            with Command(home, "worker", **settings) as worker, Server(home, **settings) as server:
                tab = Tab(server.url).open()
                key = tab.train(3)
                wait_for(lambda: tab.poll() or tab.props["ready"]["data"] == key or "Traceback" in worker.output)
                assert "Traceback" not in worker.output, worker.output
        finally:
            redis.kill()
    done("trained a map on a Celery worker")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    install(folder)
    settings = use_wine(folder)
    expect.set_options(timeout=900_000)
    work = Path(tempfile.mkdtemp(dir=folder))
    done(f"the store and the logs are in {work}")
    ratings = timing.write_csv(demo.shop(users=600, items=160).dataset, work / "ratings.csv")
    try:
        with timing.browser_page() as page:
            dashboard(page, work / "home", ratings, settings)
        command_line(work / "home", ratings, settings)
        celery(work / "home", settings)
    finally:
        subprocess.run(["wineserver", "--kill"])  # only that of our own prefix


if __name__ == "__main__":
    main()
