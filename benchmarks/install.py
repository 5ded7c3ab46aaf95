"""
Installs the wheel as a user without constraints would get it, on each Python that we name, and trains with it.

    python -m benchmarks.install [VERSION ...]

It needs uv, which finds or fetches the Pythons. Run it before a release, and whenever a bound in pyproject.toml moves.
"""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.specifiers import SpecifierSet

from data.samples import demo_orders
from tests.serving import ROOT, environment

SHOWN = ("numpy", "pandas", "scipy", "scikit-learn", "tensorflow", "tensorflow-cpu", "dash")


def named_pythons():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return list(SpecifierSet(project["requires-python"]).filter(f"3.{minor}" for minor in range(30)))


def write_orders(path):
    dataset = demo_orders.shop(users=600, items=120).dataset
    lines = dataset.interactions
    ids = {f"{side} id": dataset.everyone(f"{side}s")["id"].to_numpy()[lines[side]] for side in ("user", "item")}
    lines[["time", "quantity"]].assign(**ids).rename(columns={"time": "date"}).to_csv(path, index=False)


def call(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(done.stderr[-2000:])
    return done.stdout


def install_and_train(version, wheel, orders, folder):
    """Gives the versions that the install resolved to. All is run outside the checkout, so only the wheel is seen."""
    folder.mkdir()
    call("uv", "venv", "--python", version, "env", cwd=folder)
    call("uv", "pip", "install", "--python", "env", "--upgrade", wheel, cwd=folder)
    tastemap = folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "tastemap"
    for words in (("train", orders, "--export", "export"), ("offers", orders, "--out", "offers.csv")):
        call(tastemap, *words, cwd=folder, env=environment(folder / "home"))
    for name in ("export/users.csv", "export/neighbours.csv", "offers.csv"):
        if len((folder / name).read_text(encoding="utf-8").splitlines()) < 100:
            raise RuntimeError(f"{name} is nearly empty")
    call(tastemap.with_name("python"), "-c", "import app; assert (app.ASSETS / app.ICON).is_file()", cwd=folder)
    installed = json.loads(call("uv", "pip", "list", "--python", "env", "--format", "json", cwd=folder))
    return ", ".join(f"{each['name']} {each['version']}" for each in installed if each["name"] in SHOWN)


def main():
    failed = False
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        call("uv", "build", "--wheel", "--out-dir", scratch, ROOT)
        (wheel,) = scratch.glob("*.whl")
        write_orders(orders := scratch / "orders.csv")
        for version in sys.argv[1:] or named_pythons():
            try:
                print(f"Python {version} trains, with {install_and_train(version, wheel, orders, scratch / version)}")
            except RuntimeError as error:
                failed = True
                print(f"Python {version} fails:\n{error}")
    sys.exit(failed)


if __name__ == "__main__":
    main()
