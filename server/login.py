"""Signing in and out."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Flask, current_app, redirect, render_template, request, session
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user

from data.store import Store, key_of
from server import keys
from server.accounts import Account, Accounts
from server.address import Address
from server.keys import Access
from server.sessions import LIFETIME, Sessions

FAILURES_PER_NAME = "10 per 15 minutes"
FAILURES_PER_ADDRESS = "30 per 15 minutes"

log = logging.getLogger(__name__)


@dataclass
class Viewer(UserMixin):
    account: Account
    id: str  # the session's token


class Failures:
    """Counts failed sign-ins for the request's name and address. Its library is slow to import, and seldom needed."""

    def are_too_many(self) -> bool:
        return not all(self._limiter.test(*count) for count in self._counts())

    def add(self) -> None:
        for count in self._counts():
            self._limiter.hit(*count)

    @cached_property
    def _limiter(self) -> Any:
        from limits import storage, strategies

        return strategies.FixedWindowRateLimiter(storage.MemoryStorage())

    def _counts(self) -> list[tuple[Any, str]]:
        from limits import parse

        return [(parse(FAILURES_PER_NAME), key_of(_name())), (parse(FAILURES_PER_ADDRESS), str(request.remote_addr))]


def register(server: Flask, store: Store, address: Address, is_needed: Callable[[], bool]) -> None:
    server.config.update(
        SESSION_COOKIE_NAME=keys.cookie_name(str(server.secret_key)),
        SESSION_COOKIE_PATH=address.prefix,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=address.scheme == "https",
        PERMANENT_SESSION_LIFETIME=timedelta(seconds=LIFETIME),
    )
    accounts, sessions, failures = Accounts(store), Sessions(store), Failures()
    routes = Blueprint("login", __name__, template_folder="templates")

    @LoginManager(server).user_loader
    def find(token: str) -> Viewer | None:
        account = sessions.account(token)
        return Viewer(account, token) if account else None

    @routes.route("/login", methods=["GET", "POST"])
    def page() -> ResponseReturnValue:
        if not is_needed():
            return go_to("")
        return _sign_in(accounts, sessions, failures) if request.method == "POST" else render_template("login.html")

    @routes.post("/logout")
    def logout() -> ResponseReturnValue:
        _sign_out(sessions)
        return go_to("login")

    server.register_blueprint(routes)


def signed_in() -> Account | None:
    return current_user.account if current_user.is_authenticated else None


def access() -> Access:
    """As with the key, a browser's cookie is only half of what it takes."""
    if not current_user.is_authenticated:
        return Access.NOTHING
    return Access.DATA if session.get("script") or keys.has_token(_token()) else Access.EMPTY_PAGE


def _token() -> str:
    return keys.derived(str(current_app.secret_key), current_user.id)


def go_to(page: str, token: str | None = None) -> ResponseReturnValue:
    """
    The query goes along, less any key, so a shared link opens its view after signing in. A browser finds its `token`
    in the fragment, which it sends to nobody.
    """
    query = urlencode([field for field in request.args.items(multi=True) if field[0] != keys.PARAMETER], safe=":,")
    fragment = f"#token={token}" if token and keys.is_browser() else ""
    return redirect(f"{request.script_root}/{page}{'?' if query else ''}{query}{fragment}", 303)


def _sign_in(accounts: Accounts, sessions: Sessions, failures: Failures) -> ResponseReturnValue:
    if failures.are_too_many():
        return render_template("login.html", problem="Too many attempts. Try again in 15 minutes."), 429
    account = accounts.check(_name(), request.form.get("password", ""))
    if account is None:
        failures.add()
        log.warning("A sign-in from %s failed", request.remote_addr)
        return render_template("login.html", name=_name(), problem="That name and password do not match."), 401
    _sign_out(sessions)
    login_user(Viewer(account, sessions.begin(account)))
    session["script"] = not keys.is_browser()
    log.info("%s signed in from %s", account.name, request.remote_addr)
    return go_to("", token=_token())


def _sign_out(sessions: Sessions) -> None:
    if current_user.is_authenticated:
        sessions.end(current_user.account, current_user.id)
    session.clear()


def _name() -> str:
    return request.form.get("name", "").strip().casefold()
