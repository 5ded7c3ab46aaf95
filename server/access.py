"""The checks that every request passes before any route or callback sees it."""

from urllib.parse import urlsplit

from flask import Flask, Response, abort, after_this_request, g, render_template, request, session
from flask.typing import ResponseReturnValue

from data.errors import SetupError
from data.sources import limits
from data.store import Store
from server import keys, login
from server.accounts import Accounts
from server.address import Address
from server.keys import Access

OPEN = ("health", "login.page")
SMALL_BODY = 16 << 10  # bytes: all that is taken from an unknown sender, and plenty for signing in
LARGEST_POST = 64 << 20  # Callbacks are read into memory; files are streamed, with PUT.
HEADERS = {
    # Dash needs inline scripts, and Plotly compiles its WebGL calls. No other site is ever contacted.
    "Content-Security-Policy": (
        "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
        "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'self'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def require_login_if_shared(store: Store, address: Address) -> None:
    if not address.is_private and not Accounts(store).all():
        raise SetupError(
            "Other machines could reach your customer data this way, so a login must be set up first:\n"
            "  tastemap login add NAME --role editor"
        )


class Gate:
    """Who is let in: those with a login where there are logins, and otherwise whoever has the key."""

    def __init__(self, store: Store, address: Address) -> None:
        require_login_if_shared(store, address)
        self._accounts = Accounts(store)
        self._key = None if self._accounts.all() else keys.kept(keys.path(store.home), store)

    @property
    def key(self) -> str | None:
        """None from the first login on. It does not come back while the server runs, even if every login goes."""
        if self._key and self._accounts.all():
            self._key = None
        return self._key

    def check(self) -> ResponseReturnValue | None:
        if request.endpoint in OPEN:
            return None
        key = self.key
        if self._access(key) < (Access.EMPTY_PAGE if _holds_no_data() else Access.DATA):
            return _refusal(key)
        if request.path != "/":
            return None
        if key:
            after_this_request(lambda response: keys.remember(key, response))
        if keys.PARAMETER not in request.args:
            return None
        return login.go_to("", token=keys.derived(key, "token") if key and keys.is_in_address(key) else None)

    def largest_body(self) -> int:
        """In bytes, going by the request's headers alone."""
        if self._access(self.key) < Access.DATA:
            return SMALL_BODY
        may_upload = g.account is None or g.account.role == "editor"
        return limits.SIZE.most if request.method == "PUT" and may_upload else LARGEST_POST

    def _access(self, key: str | None) -> Access:
        g.account = None if key else login.signed_in()
        return keys.access(key) if key else login.access()


def _holds_no_data() -> bool:
    """Whether it is something that a browser asks for by itself, and so without the token."""
    return request.path in ("/", "/logout") or request.path.startswith(("/assets/", "/_dash-component-suites/"))


def _refusal(key: str | None) -> ResponseReturnValue:
    if request.path in ("/", "/logout"):
        return (render_template("key.html"), 401) if key else login.go_to("login")
    if keys.TOKEN_HEADER in request.headers:  # our page has lost its token. Without the cookie, a reload asks anew
        after_this_request(lambda response: _forget(key, response))
    abort(401, "Open the address that Tastemap printed." if key else "Sign in first.")


def _forget(key: str | None, response: Response) -> Response:
    if key:
        response.delete_cookie(keys.cookie_name(key))
    session.clear()
    return response


def protect(server: Flask, store: Store, address: Address) -> None:
    gate = server.extensions["gate"] = Gate(store, address)
    server.secret_key = keys.kept(store.home / "server" / "secret.json", store)  # so a restart signs nobody out
    names = address.names()
    server.before_request(lambda: _refuse_foreign(names, address))
    server.before_request(gate.check)
    server.after_request(_add_headers)
    login.register(server, store, address, is_needed=lambda: gate.key is None)


def gate_of(server: Flask) -> Gate:
    return server.extensions["gate"]


def _refuse_foreign(names: set[str], address: Address) -> None:
    """Stops a page of another site from using the viewer's browser, whether directly or by rebinding its name."""
    if urlsplit(f"//{request.host}").hostname not in names:
        abort(400, "Tastemap does not answer to this host name. To use it, start Tastemap with --url.")
    public = urlsplit(address.link.lower())
    if request.origin not in (None, f"{request.scheme}://{request.host}", f"{public.scheme}://{public.netloc}"):
        abort(403, "Tastemap does not answer to pages of other sites.")


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    # Only scripts and styles have an ETag. Customer data is never left in a cache.
    response.headers.setdefault("Cache-Control", "no-cache" if "ETag" in response.headers else "no-store")
    return response
