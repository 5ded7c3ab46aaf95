import os
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest

import cli
from data.sources.own_output import is_output
from models.training.artifacts import BACKTEST
from tests.forecasting import forecast_run

ODD_IDS = ["007", "NA", "=1+1", 'é, "x"']
EXPORTED = ["007", "NA", "'=1+1", 'é, "x"']
TEXT = dict.fromkeys(["user", "item", "campaign"], str)


@pytest.fixture(scope="module")
def odd(past, tmp_path_factory):
    items = past.dataset.items.copy()
    items.loc[:3, "id"], items.loc[:3, "name"] = ODD_IDS, "=cmd()"
    return forecast_run(tmp_path_factory.mktemp("odd"), replace(past.dataset, name="Odd", items=items))


@pytest.fixture
def command(odd, tmp_path, monkeypatch):
    monkeypatch.setenv("TASTEMAP_HOME", str(odd.folder.parents[1]))
    monkeypatch.chdir(tmp_path)
    return lambda verb, out, *flags: cli.main([verb, "Odd", "--out", out, *flags]) or read(tmp_path / out)


def read(path):
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    reader = pd.read_csv if path.suffix == ".csv" else partial(pd.read_excel, engine="openpyxl")
    return reader(path, dtype=TEXT, keep_default_na=False)


def test_offers_are_the_same_in_every_format_with_ids_as_exported(command, odd, tmp_path, capsys):
    csv, xlsx, parquet = (command("offers", f"o.{ending}", "--top", "2") for ending in ("csv", "xlsx", "parquet"))
    assert list(csv) == ["user", "item", "chance", "kind", "user_name", "item_name"]
    assert len(csv) == 2 * len(odd.dataset.users) and set(csv["kind"]) == {"due again", "new to them"}
    assert set(csv["item"]) - set(odd.dataset.items["id"]) == {"'=1+1"}
    for other in (xlsx, parquet):
        pd.testing.assert_frame_equal(csv.drop(columns="item_name"), other.drop(columns="item_name"))
    assert "'=cmd()" in set(csv["item_name"]) and "=cmd()" in set(xlsx["item_name"])
    assert "1 Oct 2025 to 30 Oct 2025" in capsys.readouterr().err
    assert set(command("offers", "o.csv", "--new-only")["kind"]) == {"new to them"}
    assert not odd.has(BACKTEST)
    assert all(map(is_output, tmp_path.glob("o.*")))
    assert os.name == "nt" or not any(path.stat().st_mode & 0o077 for path in tmp_path.glob("o.*"))


def test_campaigns_come_from_flags_or_from_a_file(command, tmp_path):
    pd.DataFrame({"campaign": ["01", "01", "b", "c"], "item": EXPORTED}).to_csv(tmp_path / "c.csv", index=False)
    found = command("audience", "a.csv", "--campaigns", "c.csv", "--size", "40", "--control", "10")
    assert list(found)[:3] == ["campaign", "user", "chance"]
    assert found.groupby("campaign")["control"].agg(["size", "sum"]).T.to_dict("list") == {
        name: [40, 4] for name in ("01", "b", "c")
    }
    both = command("audience", "a.csv", "--item", "007", "NA", "--size", "40")
    assert list(both["user"]) == list(found["user"][:40]) and both["chance"].is_monotonic_decreasing
    assert not command("audience", "a.csv", "--item", "=1+1", "--size", "40", "--new-only")["had"].any()


def test_customers_come_best_first(command, odd):
    found = command("customers", "c.parquet")
    assert list(found)[:4] == ["user", "segment", "chance", "expected_spend"]
    assert sorted(found["user"]) == sorted(odd.dataset.users["id"]) and found["expected_spend"].is_monotonic_decreasing


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_only_unchanged_output_of_the_same_command_is_replaced(command, tmp_path, ending):
    path = tmp_path / f"list.{ending}"
    command("customers", path.name)
    command("customers", path.name)
    with pytest.raises(SystemExit, match="would overwrite"):
        command("offers", path.name)
    path.write_bytes(edited := path.read_bytes() + b"a note")
    with pytest.raises(SystemExit, match="would overwrite"):
        command("customers", path.name)
    assert path.read_bytes() == edited


@pytest.mark.parametrize(
    ("out", "flags", "message"),
    [
        ("a.txt", ["--item", "007"], "ends in .csv, .xlsx or .parquet"),
        ("a.csv", ["--item", "007", "nope"], "no product with the id nope"),
        ("a.csv", ["--campaigns", "c.csv"], "no column “item”"),
        ("c.csv", ["--campaigns", "c.csv"], "which it also reads"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(command, tmp_path, out, flags, message):
    (tmp_path / "c.csv").write_text("campaign,thing\na,007\n")
    with pytest.raises(SystemExit, match=message):
        command("audience", out, "--size", "5", *flags)
    assert [path.name for path in tmp_path.iterdir()] == ["c.csv"]
