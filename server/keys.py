"""
The key that stands in for a login on one person's machine, and the two halves in which a browser keeps its access.

A browser sends a host's cookies to all of its ports, so its cookie opens only the empty page. Data also takes a token,
which `assets/access.js` keeps in the page's own storage and sends in a header. No other port can read that.
"""

import hmac
import json
import logging
import secrets
import threading
import webbrowser
from contextlib import suppress
from datetime import timedelta
from enum import IntEnum
from html import escape
from pathlib import Path

from flask import Response, request
from werkzeug.http import dump_cookie

from data import disk
from data.errors import StoreError
from data.store import Store, key_of

PARAMETER = "key"
TOKEN_HEADER = "X-Tastemap-Token"
REMEMBERED_FOR = timedelta(days=400)  # from the last visit; browsers allow no more

log = logging.getLogger(__name__)


class Access(IntEnum):
    NOTHING = 0
    EMPTY_PAGE = 1  # with its scripts and styles
    DATA = 2


def path(home: Path) -> Path:
    return home / "server" / "access-key.json"


def kept(file: Path, store: Store) -> str:
    """The random text in this file, made at first use. Where it cannot be written, it lasts until the server stops."""
    with suppress(FileNotFoundError, ValueError):
        if isinstance(text := json.loads(disk.read(file)), str) and text:
            return text
    text = secrets.token_hex(24)
    try:
        disk.replace_json(file, text, scratch=store.scratch)
    except StoreError as error:
        log.warning("Could not save %s. %s", file.name, error)
    return text


def cookie_name(secret: str) -> str:
    """Browsers share a host's cookies among its ports, so each store's has a name of its own."""
    return f"tastemap-{key_of('cookie', secret)}"


def derived(secret: str, purpose: str) -> str:
    """A text that only the holder of the secret can make, and that gives the secret away to nobody."""
    return hmac.new(secret.encode(), purpose.encode(), "sha256").hexdigest()


def is_browser() -> bool:
    """A client that says otherwise only changes what its own cookie is good for."""
    return request.user_agent.string.startswith("Mozilla/")


def has_token(token: str) -> bool:
    return _same(request.headers.get(TOKEN_HEADER, ""), token)


def is_in_address(key: str) -> bool:
    return _same(request.args.get(PARAMETER, ""), key)


def access(key: str) -> Access:
    """What the request may have, going by its address, its cookie and its token."""
    cookie = request.cookies.get(cookie_name(key), "")
    if is_in_address(key) or _same(cookie, derived(key, "script")):
        return Access.DATA
    if not _same(cookie, derived(key, "browser")):
        return Access.NOTHING
    return Access.DATA if has_token(derived(key, "token")) else Access.EMPTY_PAGE


def remember(key: str, response: Response) -> Response:
    """Gives a cookie to whoever brought the key, or renews the one that they have."""
    name = cookie_name(key)
    holder = "browser" if is_browser() else "script"
    value = derived(key, holder) if is_in_address(key) else request.cookies[name]
    cookie = dump_cookie(name, value, max_age=REMEMBERED_FOR, httponly=True, samesite="Lax")
    response.headers.add("Set-Cookie", f"{cookie}; Port")  # a script's cookie jar may then keep it to this port
    return response


def _same(offered: str, wanted: str) -> bool:
    return secrets.compare_digest(offered.encode(), wanted.encode())


def link(plain: str, key: str | None) -> str:
    return f"{plain}?{PARAMETER}={key}" if key else plain


def open_browser(plain: str, key: str | None, store: Store) -> None:
    """Other accounts can list a browser's arguments, so it is given a private file that leads on to the address."""
    target = plain
    if key:
        with suppress(OSError, StoreError):  # the browser may remember the key, and else the page says where it is
            file, address = store.scratch / "open.html", escape(link(plain, key))
            file.touch(mode=0o600)
            file.write_text(f'<meta http-equiv="refresh" content="0;url={address}"><a href="{address}">Tastemap</a>')
            target = file.as_uri()
    threading.Thread(target=webbrowser.open, args=(target,), daemon=True).start()
