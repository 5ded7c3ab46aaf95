"""The sessions that are signed in. Each is an empty file, so it outlasts a restart and can be ended on a full disk."""

import secrets
import time
from contextlib import suppress
from pathlib import Path

from data import disk
from data.store import Store, key_of
from server.accounts import Account, Accounts

LIFETIME = 7 * 24 * 3600  # seconds


class Sessions:
    def __init__(self, store: Store) -> None:
        self._folder = store.home / "server"
        self._accounts = Accounts(store)
        self._unsaved: set[Path] = set()  # begun while the disk was full

    def begin(self, account: Account) -> str:
        """Returns the token for the browser to keep. Sessions that have run out are cleared."""
        for old in self._folder.glob("*.session"):
            if not self._is_live(old):
                disk.unlink(old)
        token = secrets.token_hex(24)
        try:
            self._path(account, token).touch(mode=0o600)
        except OSError:
            self._unsaved.add(self._path(account, token))
        return token

    def account(self, token: str) -> Account | None:
        return next((each for each in self._accounts.all().values() if self._is_live(self._path(each, token))), None)

    def end(self, account: Account, token: str) -> None:
        self._unsaved.discard(self._path(account, token))
        disk.unlink(self._path(account, token))

    def _path(self, account: Account, token: str) -> Path:
        """It changes with the password, which signs the name out everywhere."""
        return self._folder / f"{key_of(account.name, account.hash, token)}.session"

    def _is_live(self, path: Path) -> bool:
        with suppress(FileNotFoundError, PermissionError):  # Windows gives the second for a file that is being deleted
            return time.time() < path.stat().st_mtime + LIFETIME
        return path in self._unsaved
