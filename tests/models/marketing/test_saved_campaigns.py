"""A saved campaign keeps its audience, and reports what newer data shows."""

from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

import cli
from components.answers import do_not_contact, saved_campaign
from components.trends import campaigns as card
from data.errors import DataError
from models import outreach
from models.analysis.marketing import campaign_spec, campaigns
from models.analysis.marketing.saved_campaigns import SavedCampaign
from tests.exporting import exported
from tests.forecasting import CUT, named, with_lines
from tests.panels import lit, panel, text

ITEMS = list(range(40))


@pytest.fixture
def saved(store, reopen):
    campaign = campaigns.plan(reopen(), ITEMS, 200, control=0.1)
    (id,) = outreach.save_campaigns(store, reopen(), {"Autumn": campaign})
    return SavedCampaign(id=id), campaign


def with_data(run, whole, keep):
    """The run, once its data set has the days that `keep` passes, which are counted from the cut."""
    newer = with_lines(whole, whole.interactions[keep((whole.interactions["time"] - CUT).dt.days)])
    return replace(run, current_dataset=lambda: newer)


def test_nobody_changes_sides_when_the_size_changes(reopen):
    large = campaigns.plan(reopen(), ITEMS, 310, control=0.1).audience
    for size in (287, 300, 301):
        assert campaigns.plan(reopen(), ITEMS, size, control=0.1).audience.equals(large[:size])
    assert large["control"][:300].sum() == 30


def test_the_result_agrees_with_the_rows_of_its_days(saved, reopen, whole):
    selection, campaign = saved
    run = with_data(reopen(), whole, lambda days: days < 45)
    audience = run.dataset.users["id"][campaign.audience["user"]]
    control = audience[campaign.audience["control"].to_numpy()]
    lines = named(whole, whole.interactions[(whole.interactions["time"] - CUT).dt.days.between(0, 29)])
    lines = lines[lines["user"].isin(audience) & lines["item"].isin(run.dataset.items["id"][ITEMS])]
    buyers = set(lines["user"][lines["quantity"] > 0])
    row = exported(run, "campaigns").iloc[0]
    assert row[:5].tolist() == ["Autumn", CUT, pd.Timestamp("2025-10-30"), 180, 20]
    assert row["expected"] == pytest.approx(campaign.audience["chance"].sum(), abs=0.01)
    assert (row["buyers"], row["control buyers"]) == (len(buyers), len(buyers & set(control)))
    assert row["revenue"] == pytest.approx(lines["spend"].sum())
    assert row["lift low"] < 0 < row["lift high"] and row["verdict"] == "too few to tell"
    assert all("Too few to tell" in text(each) for each in (panel(run, selection), card.card(run)))


@pytest.mark.parametrize(
    ("keep", "status", "said"),
    [
        (lambda days: days < 0, "waiting for data", "Still running"),
        (lambda days: days < 20, "still running", "Still running"),
        (lambda days: (days < 5) | (days > 40), "days are missing", "Days are missing"),
    ],
)
def test_there_is_no_verdict_until_the_data_covers_its_days(saved, reopen, whole, keep, status, said):
    run = with_data(reopen(), whole, keep)
    row = exported(run, "campaigns").iloc[0]
    assert row["status"] == status and row[["lift", "verdict"]].isna().all()
    assert said in text(panel(run, saved[0])) and said in text(card.card(run))


def test_its_link_has_the_saved_audience_and_its_export_drops_who_has_since_opted_out(saved, store, reopen, tmp_path):
    selection, campaign = saved
    audience, ids = campaign.audience, reopen().dataset.users["id"]
    (tmp_path / "list.csv").write_text(ids[audience["user"][0]])
    outreach.add_to_do_not_contact(store, reopen(), tmp_path / "list.csv")
    assert set(lit(reopen(), selection)["Held back"]) == set(audience["user"][audience["control"]])
    table = exported(reopen(), "saved-audience", selection)
    assert table["id"].tolist() == ids[audience["user"][1:]].tolist()
    assert (table["mailing"] == "control").tolist() == audience["control"][1:].tolist()


def test_a_saved_campaign_is_never_overwritten_and_never_starts_in_the_past(saved, store, reopen, whole):
    selection, campaign = saved
    assert outreach.save_campaigns(store, reopen(), {"Autumn": campaign}) == [selection.id]
    other = campaigns.plan(reopen(), ITEMS, 50)
    with pytest.raises(DataError, match="Another campaign"):
        outreach.save_campaigns(store, reopen(), {"Winter": other, "autumn": other})
    with pytest.raises(DataError, match="1 Oct 2025 or later"):
        outreach.save_campaigns(store, reopen(), {"Winter": other}, date(2025, 9, 30))
    with pytest.raises(DataError, match="Newer data"):
        outreach.save_campaigns(store, with_data(reopen(), whole, lambda days: days < 9), {"Winter": other})
    assert list(reopen().campaigns) == [selection.id]
    outreach.delete_campaign(store, reopen(), selection.id)
    assert "has been deleted" in text(panel(reopen(), selection))


def test_the_commands_save_and_report_and_a_seed_only_redraws_the_control(store, reopen, tmp_path):
    flags, audiences = ["--item", reopen().dataset.items["id"][5], "--size", "100", "--control", "20"], []
    for seed in "01":
        out = tmp_path / f"{seed}.csv"
        cli.main(["audience", "Shop", *flags, "--seed", seed, "--out", str(out), "--save", f"=Seed {seed}"])
        audiences.append(pd.read_csv(out))
    assert audiences[0]["user"].equals(audiences[1]["user"]) and len(store.runs()) == 1
    assert not audiences[0]["control"].equals(audiences[1]["control"])
    cli.main(["campaigns", "Shop", "--out", str(tmp_path / "results.csv")])
    results = pd.read_csv(tmp_path / "results.csv")
    assert results["to"].tolist() == ["2025-10-30"] * 2
    assert list(results)[:7] == ["campaign", "from", "to", "mailed", "control", "expected", "buyers"]
    assert results[["campaign", "mailed", "control"]].to_numpy().tolist() == [
        ["'=Seed 0", 80, 20],
        ["'=Seed 1", 80, 20],
    ]


@pytest.mark.parametrize(
    "control", [saved_campaign.SAVE, saved_campaign.DELETE, do_not_contact.UPLOAD, do_not_contact.CLEAR]
)
def test_a_viewer_can_change_nothing(saved, reopen, services, client, control, monkeypatch):
    run, spec = reopen(), campaign_spec.start(reopen(), [5])
    assert control not in text([panel(run, spec), panel(run, saved[0])])
    monkeypatch.setattr(services, "can_edit", lambda: False)
    callback = next(each for each in client.get("/_dash-dependencies").json if each["inputs"][0]["id"] == control)
    values = {"run": run.key, "selection": (saved[0] if control == saved_campaign.DELETE else spec).to_json()}
    given = {
        part: [each | {"value": values.get(each["id"], "x")} for each in callback[part]] for part in ("inputs", "state")
    }
    request = given | {"output": callback["output"], "outputs": [], "changedPropIds": []}
    assert client.post("/_dash-update-component", json=request).status_code == 403
    assert reopen().campaigns == run.campaigns
