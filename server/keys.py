"""The key that stands in for a login on one person's machine. An address brings it, and a cookie then keeps it."""

import json
import logging
import secrets
import threading
import webbrowser
from contextlib import suppress
from datetime import timedelta
from html import escape
from pathlib import Path

from flask import Response, request

from data import disk
from data.errors import StoreError
from data.store import Store, key_of

PARAMETER = "key"
REMEMBERED_FOR = timedelta(days=400)  # from the last visit; browsers allow no more

log = logging.getLogger(__name__)


def path(home: Path) -> Path:
    return home / "server" / "key.json"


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


def is_shown(key: str) -> bool:
    """Whether the request has it, in its address or its cookie."""
    offers = (request.args.get(PARAMETER, ""), request.cookies.get(cookie_name(key), ""))
    return any(secrets.compare_digest(offer.encode(), key.encode()) for offer in offers)


def remember(key: str, response: Response) -> Response:
    response.set_cookie(cookie_name(key), key, max_age=REMEMBERED_FOR, httponly=True, samesite="Lax")
    return response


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
