"""What editors record about contacting customers: saved campaigns and the do-not-contact list of a data set."""

import secrets
from collections.abc import Mapping
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from data.choices import Choices
from data.errors import DataError
from data.store import Store
from data.store.runs import Run
from data.words import count, day, words_for
from models.analysis.customers import contacts
from models.analysis.marketing import campaigns, saved_campaigns
from models.analysis.marketing.campaigns import Campaign
from models.analysis.marketing.saved_campaigns import Record
from models.forecast.config import HORIZON

LONGEST_NAME = 80
EMAIL = r"[^\s@<>,;:]+@[^\s@<>,;:]+"


def save_campaigns(store: Store, run: Run, planned: Mapping[str, Campaign], since: date | None = None) -> list[str]:
    """
    Saves all of them under their names, or none, and gives their ids. They start on the day after the data ends, or
    later if `since` says so. A saved campaign is never overwritten, since its control group could not be drawn again.
    """
    since, entries = _start(run, since), {}
    with store.writing(dataset := store.dataset_of(run.version).id):
        saved = saved_campaigns.records(store.run(run.key))
        id_of = {record.name.casefold(): id for id, record in saved.items()}
        for name, campaign in planned.items():
            record = _record(run, name, campaign, since)
            id = id_of.setdefault(record.name.casefold(), secrets.token_hex(4))
            if saved.setdefault(id, record) != record:
                raise DataError(f"Another campaign is called “{record.name}”. Choose another name.")
            entries[id] = record.model_dump(mode="json")
        store.records.amend(dataset, "campaigns", entries)
    return list(entries)


def delete_campaign(store: Store, run: Run, id: str) -> None:
    store.label(run.version, "campaigns", id, None)


def add_to_do_not_contact(store: Store, run: Run, path: Path) -> str:
    """Adds the ids and emails in this file, also those that are in no data yet. Gives a sentence on what it found."""
    known = run.dataset.everyone("users")["id"]
    ids, emails = _read_people(path, known)
    digests = set(map(contacts.digest, emails | (ids - set(known))))
    by_email = run.dataset.users["id"][contacts.matching(run, digests)]
    found = known[known.isin([*ids, *by_email])]
    emails_unmatched = bool(emails) and contacts.emails(run).isna().all() and not known.str.contains("@").any()
    if emails_unmatched and found.empty:
        raise DataError(
            f"{path.name} lists emails, but this data set keeps none, so nobody would be left out. "
            "Give a list of ids, or import the customers again and choose to keep their emails."
        )
    with store.writing(dataset := store.dataset_of(run.version).id):
        earlier = store.records.read(dataset, "do-not-contact")
        added = {"members": found, "digests": digests}
        lists = {name: sorted({*earlier.get(name, ()), *entries}) for name, entries in added.items()}
        store.records.amend(dataset, "do-not-contact", lists)
    people, customers = max(len(ids), len(emails)), count(len(found), words_for(run.dataset.kind).user)
    said = f"{path.name} lists {people:,}. That is {customers} in this data, who will be left out of every mailing."
    if emails_unmatched:
        return f"{said} Its emails cannot be matched, since this data set keeps none."
    return f"{said} The others will be if they appear." if len(found) < people else said


def clear_do_not_contact(store: Store, run: Run) -> None:
    with store.writing(dataset := store.dataset_of(run.version).id):
        store.records.amend(dataset, "do-not-contact", {"members": None, "digests": None})


def _start(run: Run, since: date | None) -> date | None:
    first, current = campaigns.first_day(run), run.current_dataset()
    if first and current and current.calendar and current.calendar.end.date() > first:
        raise DataError(
            "Newer data has been added since this map. Open the newest version, and plan the campaign there."
        )
    if first and since and since < first:
        raise DataError(f"The audience was chosen from data that has those days. Start on {day(first)} or later.")
    return first and (since or first)


def _record(run: Run, name: str, campaign: Campaign, since: date | None) -> Record:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise DataError(f"Give the campaign a name of up to {LONGEST_NAME} letters.")
    if campaign.audience.empty:
        raise DataError(f"Nobody is in the audience of “{name}”, so there is nothing to save.")
    audience = run.dataset.users["id"].iloc[campaign.audience["user"]]
    return Record(
        name=name,
        since=since,
        until=since and since + timedelta(days=HORIZON - 1),
        items=run.dataset.items["id"].iloc[campaign.items].tolist(),
        members=audience.tolist(),
        control=audience[campaign.audience["control"].to_numpy()].tolist(),
        buyers=campaign.buyers,
        revenue=campaign.revenue,
    )


def _read_people(path: Path, known: pd.Series) -> tuple[set[str], set[str]]:
    """
    The ids and the emails in a table. Any cell may hold an email. The ids are in the only column, or in one that is
    headed as the customer's, or else in the one whose cells are mostly different ids among the `known`.
    """
    from data.reading.ids import clean_ids, locate  # slow to import, and most starts read nothing
    from data.sources import vocabulary
    from data.sources.finding import find_sources

    table = find_sources(path)[0].read(Choices(header="no"))
    emails: set[str] = set()
    columns = [clean_ids(column.cells()[column.filled]) for column in table.columns.values()]
    if len(table) == 1:  # a list written along one line
        columns = [pd.concat(columns)]
    candidates = []
    for cells in columns:
        emails.update(cells.str.findall(EMAIL).explode().dropna())
        cells = cells[~cells.str.contains(EMAIL)].drop_duplicates().reset_index(drop=True)
        if cells.empty:
            continue
        places = locate(cells, known)
        ids = cells.mask(places >= 0, known.to_numpy()[places])  # spelled as in the data, with its leading zeros
        has_heading = places[0] < 0 and not any(map(str.isdigit, cells[0]))
        is_named = has_heading and vocabulary.rank(cells[0], "user") is not None
        share_known = (places >= 0).sum() / max(len(table) - has_heading, 1)
        if is_named or share_known >= 0.5 or len(columns) == 1:
            candidates.append(((is_named and share_known > 0, share_known), set(ids[int(has_heading) :])))
    chosen = max(candidates, key=lambda candidate: candidate[0])[1] if candidates else set()
    if not (emails or chosen & set(known)):
        raise DataError(f"{path.name} has no id of anyone in this data, and no email. Give a list of ids or emails.")
    return chosen, emails
