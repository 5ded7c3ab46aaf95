"""
Fills a small tmpfs that holds the store and the temporary files, then browses, deletes and trains again. It needs root.

    python -m benchmarks.full_disk
"""

import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import expect

from benchmarks import timing
from data.samples import demo
from tests.serving import Command, Server


def fill(path: Path) -> None:
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def check(disk: Path) -> None:
    home, settings = disk.with_name("home"), {"TMPDIR": str(disk)}
    home.symlink_to(disk / "home")
    (disk / "home").mkdir()
    for users in (3000, 300):
        ratings = timing.write_csv(demo.shop(users=users, items=120).dataset, disk.with_name(f"shop-{users}.csv"))
        with Command(home, "train", ratings) as command:
            assert command.process.wait() == 0, command.output
    fill(disk / "filling")
    with Server(home, key=None, **settings) as server, timing.browser_page() as page:
        print("Full:", page.request.get(f"{server.url}health").json())
        assert page.request.get(f"{server.url}health").status == 503
        page.goto(server.link)
        expect(page.locator(timing.MAP_SHOWN).first).to_be_attached()
        page.get_by_role("tab", name="Data").click()
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_text("The disk is full")).to_be_visible()
        page.locator("#data-list .data-row").last.click()
        expect(page.locator("#data-details h2")).to_contain_text("3000")
        page.get_by_role("button", name="Delete data set").click()
        page.get_by_role("button", name="Delete this data set").click()
        expect(page.locator("#data-list .data-row")).to_have_count(1)
        print("After a delete:", page.request.get(f"{server.url}health").json())
        assert page.request.get(f"{server.url}health").ok
        (disk / "filling").unlink()
        page.locator("#data-list .data-row").click()
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.locator("#training-list")).to_contain_text("Training now")
        assert "Traceback" not in server.output, server.output
        print("With room again, it trains without a restart.")


def main() -> None:
    expect.set_options(timeout=120_000)
    with tempfile.TemporaryDirectory() as folder:
        disk = Path(folder) / "disk"
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], check=True)
        try:
            check(disk)
        finally:
            subprocess.run(["umount", "--lazy", disk], check=True)


if __name__ == "__main__":
    main()
