"""What store format 1 wrote, as today's code reads it. Its folders are never rewritten."""

from typing import Any

import pandas as pd

from data.history.interactions import COLUMNS


def version_facts(key: str, facts: dict[str, Any]) -> dict[str, Any]:
    """Each data set was a single version, so its key serves as its id."""
    return facts | {
        "dataset": key,
        "number": 1,
        "has_history": False,
        "has_guests": False,
        "fees": [],
        "period": facts["summary"].get("dates"),
    }


def run_facts(facts: dict[str, Any]) -> dict[str, Any]:
    return {"version" if name == "dataset" else name: value for name, value in facts.items()}


def tables(stored: dict[str, pd.DataFrame], kind: str) -> dict[str, pd.DataFrame]:
    """Only pairs were kept, so each becomes one line."""
    lines = stored["pairs"].rename(columns={"value": "rating" if kind == "ratings" else "quantity", "last": "time"})
    lines = lines[[name for name in COLUMNS if name in lines]]
    return {"users": stored["users"], "items": stored["items"], "interactions": lines}
