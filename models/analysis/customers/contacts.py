"""
Who may be contacted. Every audience, list of offers and overdue list is cut to `allowed`.

Two things rule a customer out: a consent column in which they declined, and the data set's do-not-contact list. That
list has the ids of its `members` who are in the data. Of emails and other ids it has only `digests`, so that it holds
no address, and nothing of someone who was erased.
"""

import hashlib
from collections.abc import Collection

import numpy as np
import pandas as pd

from data.store.runs import Run
from data.words import count, words_for
from models.core.cache import per_run

DAMAGED = "The do-not-contact list is damaged, so everyone is left out until it is mended. The Data view says how."


@per_run
def allowed(run: Run) -> np.ndarray:
    """(users,): who has not declined, and is not on the do-not-contact list."""
    return ~(declined(run) | listed(run))


@per_run
def declined(run: Run) -> np.ndarray:
    """(users,): in this version or in the current one, so that an old link mails nobody who has declined since."""
    current = run.current_dataset() or run.dataset
    refusals = current.contacts[~current.contacts["consent"].fillna(True)]
    return run.dataset.declined | run.dataset.users["id"].isin(refusals["id"]).to_numpy()


@per_run
def listed(run: Run) -> np.ndarray:
    """(users,): who is on the do-not-contact list. While that is damaged, anyone could be."""
    if is_damaged(run):
        return np.ones(len(run.dataset.users), bool)
    by_id = run.dataset.users["id"].isin(run.do_not_contact.get("members", ())).to_numpy()
    return by_id | matching(run, run.do_not_contact.get("digests", ()))


def is_damaged(run: Run) -> bool:
    return "do-not-contact" in run.damaged_records


def matching(run: Run, digests: Collection[str]) -> np.ndarray:
    """(users,): whose email or id has one of these digests."""
    found = np.zeros(len(run.dataset.users), bool)
    if digests:
        for texts in (emails(run), run.dataset.users["id"]):
            found |= texts.map(digest, na_action="ignore").isin(digests).to_numpy()
    return found


@per_run
def emails(run: Run) -> pd.Series:
    """Each user's email, which is missing unless an editor chose to keep emails."""
    known = run.dataset.contacts.set_index("id")["email"]
    return known.reindex(run.dataset.users["id"]).astype("str").reset_index(drop=True)


def digest(text: str) -> str:
    return hashlib.sha256(text.strip().casefold().encode()).hexdigest()


def among(run: Run, users: np.ndarray) -> tuple[np.ndarray, int]:
    """Those of these rows who may be contacted, in the same order, and how many are left out."""
    kept = users[allowed(run)[users]]
    return kept, len(users) - len(kept)


def left_out(run: Run, number: int) -> str:
    """What a list says of the `number` of people that it would otherwise have held. Empty for none."""
    if not number:
        return ""
    if is_damaged(run):
        return DAMAGED
    return f"Left out: {count(number, words_for(run.dataset.kind).user)} who may not be contacted."
