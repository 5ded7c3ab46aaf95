"""Where the server listens, and the names by which it may be reached."""

import errno
import ipaddress
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

import psutil

from data.errors import SetupError

LOOPBACK = ("localhost", "127.0.0.1", "::1")
EVERYWHERE = ("0.0.0.0", "::")


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    port: int = 8050
    url: str | None = None  # what viewers type, where a reverse proxy stands in front

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise SetupError("A port is a number up to 65535.")
        if self.url and not (self.scheme in ("http", "https") and urlsplit(self.url).hostname):
            raise SetupError("Give --url in full, such as https://intranet.example.com/tastemap/.")

    @property
    def is_private(self) -> bool:
        """Whether only this machine can reach it."""
        try:
            return not self.url and (self.host == "localhost" or ipaddress.ip_address(self.host).is_loopback)
        except ValueError:
            return False

    @property
    def scheme(self) -> str:
        return urlsplit(self.url).scheme if self.url else "http"

    @property
    def prefix(self) -> str:
        """The path that every URL begins with: "/", or such as "/tastemap/"."""
        return urlsplit(self.url or "").path.rstrip("/") + "/"

    @property
    def link(self) -> str:
        if self.url:
            return f"{self.scheme}://{urlsplit(self.url).netloc}{self.prefix}"
        host = socket.gethostname() if self.host in EVERYWHERE else self.host
        return f"http://[{host}]:{self.port}/" if ":" in host else f"http://{host}:{self.port}/"

    def names(self) -> set[str]:
        """What a request's `Host` may be, less the port."""
        names = {*LOOPBACK, self.host, urlsplit(self.link).hostname or self.host}
        if self.host in EVERYWHERE:
            names |= {link.address for links in psutil.net_if_addrs().values() for link in links}
        return {name.lower() for name in names}

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server((self.host, self.port), family=family)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise SetupError(
                    f"Port {self.port} is in use. If Tastemap is already running, open {self.link}. "
                    "Otherwise choose another port with --port."
                ) from error
            raise SetupError(f"Cannot listen on {self.host}, port {self.port}: {error.strerror}.") from error
