"""Signing in and out. Once there are logins, nothing but this page and the health check is served without one."""

import logging
from dataclasses import dataclass
from datetime import timedelta

from flask import Blueprint, Flask, abort, g, redirect, render_template, request, session
from flask.typing import ResponseReturnValue
from flask_limiter import Limiter, RateLimitExceeded
from flask_limiter.util import get_remote_address
from flask_login import LoginManager, UserMixin, current_user, login_user

from data.store import key_of
from server.accounts import Account, Accounts
from server.address import Address

OPEN = ("health", "login.page")
FAILURES_PER_NAME = "10 per 15 minutes"
FAILURES_PER_ADDRESS = "30 per 15 minutes"

log = logging.getLogger(__name__)


@dataclass
class Viewer(UserMixin):
    account: Account

    def get_id(self) -> str:
        """It changes with the password, which signs the name out everywhere."""
        return key_of(self.account.name, self.account.hash)


def register(server: Flask, accounts: Accounts, address: Address) -> None:
    server.config.update(
        SESSION_COOKIE_NAME="tastemap",
        SESSION_COOKIE_PATH=address.prefix,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=address.scheme == "https",
        PERMANENT_SESSION_LIFETIME=timedelta(days=7),
    )
    LoginManager(server).user_loader(lambda id: _find(accounts, id))
    server.before_request(_require_login)
    server.register_blueprint(_routes(accounts, Limiter(get_remote_address, app=server, storage_uri="memory://")))


def _find(accounts: Accounts, id: str) -> Viewer | None:
    return next((viewer for viewer in map(Viewer, accounts.all().values()) if viewer.get_id() == id), None)


def _require_login() -> ResponseReturnValue | None:
    if request.endpoint in OPEN:
        return None
    if current_user.is_authenticated:
        g.account = current_user.account
        return None
    if request.path in ("/", "/logout"):
        return _go_to("login")
    abort(401, "Sign in first.")


def _routes(accounts: Accounts, limiter: Limiter) -> Blueprint:
    routes = Blueprint("login", __name__, template_folder="templates")
    failures = {"methods": ["POST"], "deduct_when": lambda response: response.status_code == 401}

    @routes.route("/login", methods=["GET", "POST"])
    @limiter.limit(FAILURES_PER_ADDRESS, **failures)  # type: ignore[arg-type]
    @limiter.limit(FAILURES_PER_NAME, key_func=lambda: key_of(_name()), **failures)  # type: ignore[arg-type]
    def page() -> ResponseReturnValue:
        return _sign_in(accounts) if request.method == "POST" else render_template("login.html")

    @routes.post("/logout")
    def logout() -> ResponseReturnValue:
        session.clear()
        return _go_to("login")

    @routes.errorhandler(RateLimitExceeded)
    def too_many(_: Exception) -> ResponseReturnValue:
        return render_template("login.html", problem="Too many attempts. Try again in 15 minutes."), 429

    return routes


def _sign_in(accounts: Accounts) -> ResponseReturnValue:
    account = accounts.check(_name(), request.form.get("password", ""))
    if account is None:
        log.warning("A sign-in from %s failed", request.remote_addr)
        return render_template("login.html", name=_name(), problem="That name and password do not match."), 401
    login_user(Viewer(account))
    log.info("%s signed in from %s", account.name, request.remote_addr)
    return _go_to("")


def _name() -> str:
    return request.form.get("name", "").strip().casefold()


def _go_to(page: str) -> ResponseReturnValue:
    """The query goes along, so a shared link opens its view after signing in."""
    query = request.query_string.decode("latin-1")
    return redirect(f"{request.script_root}/{page}{'?' if query else ''}{query}", 303)
