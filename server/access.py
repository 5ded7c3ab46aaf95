"""The checks that every request passes before any route or callback sees it."""

import secrets
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

from data import disk
from data.errors import SetupError
from data.store import Store
from server.accounts import Accounts
from server.address import Address

LARGEST_POST = 64 << 20  # bytes. Callbacks are read into memory; files are streamed, with PUT.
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


def protect(server: Flask, store: Store, address: Address) -> None:
    require_login_if_shared(store, address)
    server.secret_key = _secret(store)
    names = address.names()
    server.before_request(lambda: _refuse_foreign(names, address))
    server.before_request(_limit_size)
    server.after_request(_add_headers)
    accounts = Accounts(store)
    if accounts.all():
        from server import login  # slow to import, and most servers have no logins

        login.register(server, accounts, address)


def _refuse_foreign(names: set[str], address: Address) -> None:
    """Stops a page of another site from using the viewer's browser, whether directly or by rebinding its name."""
    if urlsplit(f"//{request.host}").hostname not in names:
        abort(400, "Tastemap does not answer to this host name. To use it, start Tastemap with --url.")
    public = urlsplit(address.link.lower())
    if request.origin not in (None, f"{request.scheme}://{request.host}", f"{public.scheme}://{public.netloc}"):
        abort(403, "Tastemap does not answer to pages of other sites.")


def _limit_size() -> None:
    if request.method == "POST":
        request.max_content_length = LARGEST_POST


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    # Only scripts and styles have an ETag. Customer data is never left in a cache.
    response.headers.setdefault("Cache-Control", "no-cache" if "ETag" in response.headers else "no-store")
    return response


def _secret(store: Store) -> str:
    """It signs cookies, and is kept so that a restart signs nobody out."""
    path = store.home / "server" / "secret.json"
    if not path.exists():
        disk.replace_json(path, secrets.token_hex(32), scratch=store.scratch)
    return path.read_text()
