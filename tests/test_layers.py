"""Each layer imports only those below it, and only training imports TensorFlow."""

import ast
import subprocess
import sys

import psutil
import pytest

from tests.serving import ROOT, environment
from tests.tab import Tab

PAGE = {"dash", "dash_mantine_components"}
ABOVE = {"app", "cli", "components", "server"}
FORBIDDEN = {
    "data": ABOVE | PAGE | {"models", "tensorflow", "plotly", "flask"},
    "models": ABOVE | PAGE | {"plotly", "flask"},
    "models/embeddings": {"models.analysis", "models.evaluation", "models.workflows"},
    "models/neighbours": {"models.analysis", "models.evaluation", "models.workflows"},
    "models/forecast": {"models.analysis", "models.evaluation", "models.workflows"},
    "server": ABOVE - {"server"},
    "components": {"app", "cli", "tensorflow"},
    "components/figures": PAGE | {"server", "flask"},
    "components/reports": PAGE | {"server", "flask"},
}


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


@pytest.mark.parametrize("place", FORBIDDEN)
def test_a_layer_imports_nothing_above_it(place):
    files, barred = list((ROOT / place).rglob("*.py")), tuple(f"{name}." for name in FORBIDDEN[place])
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
