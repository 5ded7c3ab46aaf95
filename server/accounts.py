"""Who may sign in, with which role. Of each password only a salted scrypt hash is kept."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from getpass import getpass

from werkzeug.security import check_password_hash, generate_password_hash

from data import disk
from data.errors import SetupError
from data.store import Store
from server import keys

ROLES = ("viewer", "editor")
SHORTEST_PASSWORD = 10


@dataclass(frozen=True)
class Account:
    name: str
    role: str
    hash: str


class Accounts:
    """The file is read at each request, so a change takes effect at once."""

    def __init__(self, store: Store) -> None:
        self._path = store.home / "server" / "logins.json"
        self._store = store

    def all(self) -> dict[str, Account]:
        try:
            return {fields["name"]: Account(**fields) for fields in json.loads(disk.read(self._path))}
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError, KeyError) as error:
            raise SetupError(f"{self._path} is damaged. Delete it and add the logins again.") from error

    def add(self, name: str, password: str, role: str | None = None) -> Account:
        """Adding a name again replaces its password. Without a `role` it keeps its own, and a new name is a viewer."""
        if not re.fullmatch(r"[\w.@+-]{1,64}", name):
            raise SetupError("A login name has up to 64 letters, digits and . @ + - _ with no spaces.")
        if role not in (None, *ROLES):
            raise SetupError(f"The role is {' or '.join(ROLES)}.")
        if len(password) < SHORTEST_PASSWORD:
            raise SetupError(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
        with self._changing() as accounts:
            earlier = accounts.get(name.casefold())
            role = role or (earlier.role if earlier else "viewer")
            account = accounts[name.casefold()] = Account(name.casefold(), role, generate_password_hash(password))
        disk.unlink(keys.path(self._store.home))  # whoever had the key stays out, even if the logins are removed
        return account

    def remove(self, name: str) -> None:
        with self._changing() as accounts:
            if accounts.pop(name.casefold(), None) is None:
                raise SetupError(f"There is no login named {name}.")

    def check(self, name: str, password: str) -> Account | None:
        account = self.all().get(name.casefold())
        if account is None:
            generate_password_hash(password)  # takes as long, so the delay does not tell which names exist
            return None
        return account if check_password_hash(account.hash, password) else None

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Account]]:
        with disk.lock(self._path.with_suffix(".lock")):
            accounts = self.all()
            yield accounts
            disk.replace_json(self._path, list(map(asdict, accounts.values())), scratch=self._store.scratch)


def add_login(name: str, role: str | None) -> None:
    role = Accounts(Store()).add(name, _ask_password(), role).role
    print(f"{name} can now sign in as {'an' if role == 'editor' else 'a'} {role}.")


def remove_login(name: str) -> None:
    accounts = Accounts(Store())
    accounts.remove(name)
    print(f"{name} is signed out and can no longer sign in.")
    if not accounts.all():
        print("That was the last login. Nobody gets in until you add one, or restart Tastemap for this machine alone.")


def show_logins() -> None:
    lines = [f"{account.role:8}{account.name}" for account in Accounts(Store()).all().values()]
    print("\n".join(lines) or "There are no logins. Add one with: tastemap login add NAME --role editor")


def _ask_password() -> str:
    """Never an argument, which other users of the machine could see."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass("Password: ")
    if getpass("The same again: ") != password:
        raise SetupError("The two passwords differ. Nothing was changed.")
    return password
