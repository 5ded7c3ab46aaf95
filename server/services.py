"""What the page's callbacks and the routes are given. It holds nothing about any one viewer."""

from flask import g, has_request_context

from data.errors import Forbidden
from data.store import Store
from data.store.runs import Run
from models import workflows
from server.accounts import Account
from server.jobs.dispatch import Jobs


class Services:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.jobs = Jobs(store, self.require_editor)
        self.asked_for: str | None = None  # the run of the path that the server was started with

    @property
    def opening(self) -> str | None:
        """The run to show when the URL names none: the one asked for, else the newest that has a map or will have."""
        if self.asked_for and self.store.has_run(self.asked_for):
            return self.asked_for
        return workflows.newest_run(self.store)

    def run(self, key: str) -> Run:
        return self.store.run(key)

    def account(self) -> Account | None:
        """Who is signed in, where there are logins."""
        return g.get("account") if has_request_context() else None

    def can_edit(self) -> bool:
        """Where there are no logins, whoever has the key may edit."""
        account = self.account()
        return account is None or account.role == "editor"

    def require_editor(self) -> None:
        if not self.can_edit():
            raise Forbidden("Your login can browse but not change anything. Ask an editor to do this.")
