"""A user: what to offer them and why, what they like, and who is like them."""

from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Input, Output, State, ctx, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from components import training
from components.answers import erasing, pieces
from components.answers.answer import Answer, Light, Lighting, Viewing
from components.figures import style
from components.state import ids
from components.state.link import read_selection
from components.widgets import tables, theme
from data.history.dataset import LABELS
from data.store.runs import Run
from data.words import count, day, words_for
from models.analysis import sales
from models.analysis.customers import contacts, forecast_status, habits, offers
from models.analysis.items import histories
from models.analysis.selection import UserSelection
from models.neighbours.lists import FEWEST_LIKES
from models.training.artifacts import USER_NEIGHBOURS
from models.training.stored import stored_segments
from server.services import Services

OFFERS, LIKES, SIMILAR = 4, 6, 5
PALE = "#93a3e8"
UNASKED = 20_000  # with more users, finding similar ones is a long job, and waits for a click
HOW = (
    "Ranked by one forecast, which draws on what others {liked} together or next, the catalogue, their own past and "
    "rhythm, and each {item}'s trend and season. The Compare view tests it on your own last 30 days."
)


def panel(run: Run, selection: UserSelection, view: Viewing) -> list[Component]:
    user, table, words = selection.row, run.dataset.users, words_for(run.dataset.kind)
    similar = [
        html.Div(id="similar-users"),
        html.Button(f"Find similar {words.users}", id="find-similar", className="link", hidden=True),
    ]
    return [
        pieces.title(selection.title(run)),
        html.P(
            [pieces.segment_link(run, stored_segments(run).users[user]), _facts(table.iloc[user])],
            className="about",
        ),
        _metrics(run, user),
        *([theme.note(sales.basis(run))] if sales.has_money(run) else []),
        theme.section(theme.explained("What to offer them", words.fill(HOW)), *_offers(run, user)),
        theme.section(f"What they {words.liked}", *_likes(run, user)),
        theme.section(f"Similar {words.users}", *similar),
        *([erasing.form(run, user)] if view.edit else []),
    ]


def lights(run: Run, selection: UserSelection, view: Viewing) -> Lighting:
    """Their offers, each joined to the item of theirs that led to it, and their other items."""
    found, words = offers.for_customer(run, selection.row, OFFERS), words_for(run.dataset.kind)
    if not contacts.allowed(run)[selection.row]:
        found = found[:0]
    new, due = (found["item"][found["kind"] == kind] for kind in (offers.NEW, offers.DUE))
    led = found[found["because"] >= 0]
    reasons = led["because"][~led["because"].isin(due)].unique()
    others = np.setdiff1d(histories.row_of(run.ratings.likes, selection.row), np.r_[due, reasons])
    shown = [
        Light("items", new, pieces.FURTHER, offers.NEW.capitalize(), named=True),
        Light("items", due, style.PALETTE[7], offers.DUE.capitalize(), named=True),
        Light("items", reasons, style.ACCENT, words.fill("{Pairs} that lead to an offer"), named=True),
        Light("items", others, PALE, f"Other {words.pairs}"),
    ]
    return Lighting(shown, links=list(zip(led["because"], led["item"], strict=True)))


ANSWER = Answer(panel, lights)


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("similar-users", "children"),
        Output("find-similar", "hidden"),
        Input("find-similar", "n_clicks"),
        Input(ids.ARTIFACTS, "data"),
        Input(training.COMING, "data"),
        State(ids.RUN, "data"),
        State(ids.SELECTION, "data"),
        prevent_initial_call=False,
    )
    def show_similar(_clicks: Any, _parts: Any, _coming: Any, key: str, selected: Any) -> tuple[Component, bool]:
        selection = read_selection(selected)
        if not isinstance(selection, UserSelection):
            raise PreventUpdate
        run = services.run(key)
        if run.has(USER_NEIGHBOURS):
            return _similar(run, selection.row), True
        advice, button = _ask(services, run, ctx.triggered_id)
        return theme.note(advice), not button


def _ask(services: Services, run: Run, trigger: str | None) -> tuple[str, bool]:
    """Starts the job that finds similar users if it is wanted. Gives what to say, and whether to offer the button."""
    job = services.jobs.find(run.key, USER_NEIGHBOURS)
    if job is None or job.state == "failed":
        if not services.can_edit():
            return "Not worked out yet. Ask an editor to open anyone on this map.", False
        just_opened = trigger is None and job is None and len(run.dataset.users) <= UNASKED
        if not (just_opened or trigger == "find-similar"):
            return "Not worked out yet. It is done once for everyone, while you go on browsing.", True
        services.jobs.submit(run.key, [USER_NEIGHBOURS])
        training.watch()
    return "Working them out, once for everyone. They will appear here.", False


def _facts(user: pd.Series) -> str:
    known = [(title, value) for title, value in user.drop(LABELS).items() if np.size(value) and np.all(pd.notna(value))]
    return " · ".join(f"{title}: {_plain(value)}" for title, value in known[:8])


def _plain(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return day(value)
    if isinstance(value, float | np.floating):
        return np.format_float_positional(value, precision=2, trim="-")
    return value if isinstance(value, str) else ", ".join(map(str, np.atleast_1d(value)))


def _metrics(run: Run, user: int) -> Component:
    likes = run.ratings.user_likes[user]
    one, several = ("product bought", "products bought") if run.ratings.events else ("like", "likes")
    found = {one if likes == 1 else several: f"{likes:,}"}
    if not run.ratings.events:
        found["ratings"] = f"{len(histories.row_of(run.ratings.seen, user)):,}"
    sold = sales.totals(run, "users", np.array([user]))
    if sold.revenue is not None:
        found["revenue"] = sales.money(run, sold.revenue)
    if sold.last is not None:
        found[sales.last_label(run)] = day(sold.last)
    return pieces.metrics(found | _habits(run, user))


def _habits(run: Run, user: int) -> dict[str, str]:
    own, found = habits.table(run).iloc[user], {}
    if run.ratings.events and pd.notna(own["orders"]):
        rhythm = f", every {count(round(own['rhythm']), 'day')}" if pd.notna(own["rhythm"]) else ""
        noun = "order" if own["orders"] == 1 else "orders"
        found[noun + rhythm] = f"{own['orders']:,.0f}"
    if pd.notna(own["chance"]):
        found["chance of returning"] = pieces.chance(own["chance"])
    if pd.notna(own["expected_spend"]):
        found["spend expected"] = sales.money(run, own["expected_spend"])
    return found


def _offers(run: Run, user: int) -> list[Component]:
    if not contacts.allowed(run)[user]:
        return [theme.note("They may not be contacted, so nothing is offered.")]
    found = offers.for_customer(run, user, OFFERS)
    if found.empty:
        return [theme.note("Nothing new follows for them yet. Open their segment, above, to see its favourites.")]
    lists = [
        part
        for kind, same in found.groupby("kind", observed=True)
        for part in (
            html.H5(str(kind).capitalize()),
            html.Ol([_offer(run, each) for each in same.itertuples()], className="offers"),
        )
    ]
    return [theme.note(forecast_status.status(run).sentence), *lists, tables.buttons("offers", "Export more")]


def _offer(run: Run, offer: Any) -> Component:
    chance = html.Span(pieces.chance(offer.chance), className="aside")
    return html.Li([chance, pieces.link(run, "item", offer.item), html.Small(offer.reason)])


def _likes(run: Run, user: int) -> list[Component]:
    liked = histories.likes(run, user)
    if liked.empty:
        return [theme.note(f"Nothing yet: none of their ratings is {run.ratings.like:g} or more.")]
    word = "× {:,g}" if run.ratings.events else "rated {:g}"
    top = zip(liked["item"][:LIKES], liked["value"], strict=False)
    entries = [pieces.row(pieces.link(run, "item", item), word.format(value)) for item, value in top]
    return [pieces.rows(entries), tables.buttons("likes", f"Export all {len(liked):,}")]


def _similar(run: Run, user: int) -> Component:
    others, words = histories.similar_users(run, user, SIMILAR), words_for(run.dataset.kind)
    if others.empty:
        return theme.note(f"It takes {FEWEST_LIKES} {words.pairs} or more to tell who is similar.")
    entries = [
        pieces.row(pieces.link(run, "user", row), f"{count(shared, words.item)} in common")
        for row, shared in zip(others["user"], others["shared"], strict=True)
    ]
    return pieces.rows(entries)
