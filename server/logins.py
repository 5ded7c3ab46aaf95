"""The `tastemap login` commands."""

import sys
from getpass import getpass

from data.errors import SetupError
from data.store import Store
from server.accounts import Accounts


def add(name: str, role: str) -> None:
    Accounts(Store()).add(name, _ask_password(), role)
    print(f"{name} can now sign in as {'an' if role == 'editor' else 'a'} {role}.")


def remove(name: str) -> None:
    accounts = Accounts(Store())
    accounts.remove(name)
    print(f"{name} is signed out and can no longer sign in.")
    if not accounts.all():
        print("That was the last login. Nobody gets in until you add one, or restart Tastemap for this machine alone.")


def show() -> None:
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
