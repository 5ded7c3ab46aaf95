"""Tables of campaigns: the audiences that are planned or saved, and how the saved ones did."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from data.errors import NotFound
from data.history.dataset import LABELS
from data.store.runs import Run
from data.words import words_for
from models.analysis.customers import contacts
from models.analysis.marketing import campaign_spec, saved_campaigns
from models.analysis.marketing.campaign_spec import CampaignSpec
from models.analysis.marketing.campaigns import Campaign
from models.analysis.marketing.saved_campaigns import Result, SavedCampaign
from models.analysis.selection import ItemSelection
from models.tables.columns import detail_table, known_columns, with_ids, yes_or_no
from models.tables.registry import Export, in_file, on_page

RESULT_TYPES = {
    "campaign": "str",
    "from": "str",
    "to": "str",
    "mailed": "Int64",
    "control": "Int64",
    "expected": float,
    "buyers": "Int64",
    "expected_low": float,
    "expected_high": float,
    "expected_revenue": float,
    "revenue": float,
    "mailed_buyers": "Int64",
    "control_buyers": "Int64",
    "mailed_revenue": float,
    "control_revenue": float,
    "lift": float,
    "lift_low": float,
    "lift_high": float,
    "status": "str",
    "verdict": "str",
}


@on_page("audience", of=CampaignSpec)
def audience(run: Run, selection: CampaignSpec) -> Export:
    """Best first. What the forecast cannot tell is left out."""
    campaign = campaign_spec.plan(run, selection)
    if campaign is None:
        raise NotFound(words_for(run.dataset.kind).fill("This campaign has no {items} yet. Choose some first."))
    found = campaign.audience
    columns: dict[str, Any] = {"rank": np.arange(len(found)) + 1}
    if selection.control:
        columns["mailing"] = _mailing(found["control"])
    columns |= known_columns(found[["chance"]].assign(**{"expected revenue": found["revenue"].astype(float).round(2)}))
    columns["has had it"] = yes_or_no(found["had"])
    whom = f"new {words_for(run.dataset.kind).fans}" if selection.new_only else ""
    within = f"in {selection.within.name(run)}" if selection.within else ""
    title = f"audience {len(found)} {whom} for {campaign_spec.name(run, selection)} {within}"
    return Export(detail_table(run, "users", found["user"].to_numpy(), **columns), title)


@on_page("prospects", of=ItemSelection)
def likeliest_new_buyers(run: Run, selection: ItemSelection) -> Export:
    found = audience(run, campaign_spec.start(run, [selection.row], new_only=True))
    return Export(found.rows, f"likeliest new {words_for(run.dataset.kind).fans} {selection.name(run)}")


@on_page("saved-audience", of=SavedCampaign)
def saved_audience(run: Run, selection: SavedCampaign) -> Export:
    """As it was saved, less those who have since asked not to be contacted."""
    record = selection.record(run)
    users, left_out = contacts.among(run, saved_campaigns.rows(run, "users", record.members))
    ids = run.dataset.users["id"].iloc[users]
    columns: dict[str, Any] = {"rank": pd.Index(record.members).get_indexer(ids) + 1}
    if record.control:
        columns["mailing"] = _mailing(ids.isin(record.control))
    table = detail_table(run, "users", users, **columns)
    notes = [contacts.left_out(run, left_out)]
    if absent := len(record.members) - len(users) - left_out:
        notes.append(f"Also left out: {absent:,} who are not on this version's map.")
    return Export(table, f"campaign {record.name}", notes)


@on_page("campaign-products", of=CampaignSpec | SavedCampaign)
def products(run: Run, selection: CampaignSpec | SavedCampaign) -> Export:
    if isinstance(selection, SavedCampaign):
        record = selection.record(run)
        rows, name = saved_campaigns.rows(run, "items", record.items), record.name
    else:
        rows, name = campaign_spec.products(run, selection), campaign_spec.name(run, selection)
    return Export(detail_table(run, "items", rows), f"{words_for(run.dataset.kind).items} of campaign {name}")


@on_page("do-not-contact")
def do_not_contact(run: Run) -> Export:
    barred = ~contacts.allowed(run)
    why = np.where(contacts.declined(run), "declined", "on the do-not-contact list")
    return Export(run.dataset.users[LABELS].assign(why=why)[barred], f"do not contact {run.dataset.name}")


@in_file("audience", "campaign", "user", "chance", "revenue")
def audiences_file(run: Run, planned: Mapping[str, Campaign]) -> Export:
    audiences = [campaign.audience for campaign in planned.values()]
    table = pd.concat(audiences, ignore_index=True).astype({"chance": float, "revenue": float})
    table["campaign"] = pd.array(list(planned), dtype="str").repeat([len(each) for each in audiences])
    table = table[["campaign", *audiences[0].columns]]
    return Export(with_ids(run, table))


@in_file("campaigns", "campaign", "from", "to", "mailed")
def results_file(run: Run) -> Export:
    """A row for each saved campaign, in the order in which they were saved."""
    found = saved_campaigns.results(run, reversed(saved_campaigns.records(run).values()))
    table = pd.DataFrame(map(_result_row, found), columns=list(RESULT_TYPES)).astype(RESULT_TYPES)
    decimals = {name: 4 if name.startswith("lift") else 2 for name in RESULT_TYPES}
    return Export(table.round(decimals))


@on_page("campaigns")
def results(run: Run) -> Export:
    """The same, with dates that a spreadsheet takes for dates."""
    table, fans = results_file(run).rows, words_for(run.dataset.kind).fans
    table = table.astype({"from": "datetime64[s]", "to": "datetime64[s]"})
    titles = {name: name.replace("_", " ").replace("buyers", fans) for name in RESULT_TYPES}
    return Export(table.rename(columns=titles), f"campaigns {run.dataset.name}")


def _result_row(result: Result) -> dict[str, Any]:
    record = result.record
    row: dict[str, Any] = {"campaign": record.name, "mailed": record.mailed, "control": len(record.control)}
    row |= {"status": result.status.value, "verdict": result.verdict and result.verdict.value}
    if record.since:
        row |= {"from": str(record.since), "to": str(record.until)}
    for name, found in (("expected", record.buyers), ("lift", result.lift)):
        if found:
            row |= {name: found.expected, f"{name}_low": found.low, f"{name}_high": found.high}
    if record.revenue:
        row["expected_revenue"] = record.revenue.expected
    for prefix, outcome in (("", result.everyone), ("mailed_", result.mailed), ("control_", result.control)):
        if outcome:
            row |= {f"{prefix}buyers": outcome.buyers, f"{prefix}revenue": outcome.revenue}
    return row


def _mailing(is_control: pd.Series) -> np.ndarray:
    return np.where(is_control, "control", "mail")
