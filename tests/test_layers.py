"""Each layer imports only those below it, and only training imports TensorFlow."""

import ast
import subprocess
import sys

import psutil
import pytest

from tests.serving import ROOT, environment
from tests.tab import Tab

PAGE = {"dash", "dash_mantine_components"}
ORDER = [
    "data",
    *(f"data/{name}" for name in ("history", "sources", "reading", "store", "export", "samples")),
    *(f"models/{name}" for name in ("core", "neighbours", "segments", "embeddings", "forecast", "evaluation")),
    "models/training",
    "models/analysis",
    *(f"models/analysis/{name}" for name in ("items", "customers", "groups", "trends", "marketing", "sharing")),
    "models/analysis/evidence",
    "models/tables",
    "models",
    "server/jobs",
    "server",
    *(f"components/{name}" for name in ("figures", "reports/evidence", "reports", "state", "widgets", "training")),
    *(f"components/{name}" for name in ("answers", "explore", "trends", "compare", "data")),
    "components",
]
"""A folder's own modules may import those of the folders before it, and never those of a later one."""
LIBRARIES_BARRED = {
    "data": PAGE | {"tensorflow", "plotly", "flask"},
    "models": PAGE | {"plotly", "flask"},
    "components": {"tensorflow"},
    "components/figures": PAGE | {"server", "flask"},
    "components/reports": PAGE | {"server", "flask"},
}


def folder_of(name):
    """The folder that holds what a dotted name stands for, or None for a library."""
    path = ROOT.joinpath(*name.split("."))
    folder = next(each for each in (path, *path.parents) if each.is_dir())
    if folder == ROOT:
        return "top" if name.partition(".")[0] in ("app", "cli") else None
    return folder.relative_to(ROOT).as_posix()


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def loaded_by(program, home):
    """The libraries that a fresh process has imported by the program's end."""
    ending = "\nimport sys; print(*{name.partition('.')[0] for name in sys.modules})"
    done = subprocess.run(
        [sys.executable, "-c", program + ending], cwd=ROOT, env=environment(home), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_every_folder_has_a_place_in_the_order():
    sources = [path for top in ("data", "models", "server", "components") for path in (ROOT / top).rglob("*.py")]
    assert {path.parent.relative_to(ROOT).as_posix() for path in sources} == set(ORDER)


@pytest.mark.parametrize("place", ORDER)
def test_a_folder_imports_only_those_before_it(place):
    allowed = {None, *ORDER[: ORDER.index(place) + 1]}
    imports = [(path.name, name) for path in (ROOT / place).glob("*.py") for name in imported(path)]
    assert [(file, name) for file, name in imports if folder_of(name) not in allowed] == []


@pytest.mark.parametrize("place", LIBRARIES_BARRED)
def test_a_layer_imports_no_library_of_a_later_one(place):
    files, barred = list((ROOT / place).rglob("*.py")), tuple(f"{name}." for name in LIBRARIES_BARRED[place])
    assert files
    assert [(path.name, name) for path in files for name in imported(path) if f"{name}.".startswith(barred)] == []


def test_plots_and_offline_pages_load_no_dash(tmp_path):
    files = [path for place in ("figures", "reports") for path in (ROOT / "components" / place).glob("*.py")]
    modules = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in files]
    assert not loaded_by(f"import cli, models.workflows, {', '.join(modules)}", tmp_path) & {*PAGE, "server", "flask"}


def test_browsing_never_loads_tensorflow(serve, home, run):
    server = serve(home)
    tab = Tab(server.url).open()
    for selection in (
        {"kind": "item", "row": 0},
        {"kind": "user", "row": 0},
        {"kind": "group", "group": {"segment": 0}},
    ):
        tab.set(selection={"versus": None} | selection)
    tab.set(dims=3, view="compare")
    tab.show_data()
    assert run.dataset.name in tab.text("data-details") and not tab.errors
    libraries = " ".join(each.path for each in psutil.Process(server.process.pid).memory_maps())
    assert "numpy" in libraries and "tensorflow" not in libraries
