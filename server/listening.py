"""The HTTP server. Waitress takes in a whole body before the app sees a request, so the size is settled beforehand."""

import copy
import socket
from collections.abc import Callable
from typing import Any

import waitress
from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from server.access import SMALL_BODY, Gate
from server.address import Address
from server.keys import TOKEN_HEADER

CREDENTIALS = ("COOKIE", TOKEN_HEADER.upper().replace("-", "_"))  # as waitress spells them


def answer_requests(app: Flask, gate: Gate, listener: socket.socket, address: Address) -> None:
    """Returns when the process is interrupted."""
    proxy = {"trusted_proxy": "127.0.0.1", "trusted_proxy_headers": {"x-forwarded-for"}} if address.url else {}

    def largest_body(method: str, headers: dict[str, str]) -> int:
        credentials = {f"HTTP_{name}": headers[name] for name in CREDENTIALS if name in headers}
        with app.test_request_context(method=method, environ_overrides=credentials):
            return gate.largest_body()

    server = waitress.create_server(
        app,
        sockets=[listener],
        threads=8,
        connection_limit=500,  # a browser keeps six open
        max_request_body_size=SMALL_BODY + 1,
        outbuf_overflow=1 << 30,  # answers stay in memory, since the disk may be full
        url_prefix=address.prefix.rstrip("/"),
        url_scheme=address.scheme,
        **proxy,
    )
    server.channel_class = _channel(largest_body)
    server.run()


def _channel(largest_body: Callable[[str, dict[str, str]], int]) -> type[HTTPChannel]:
    class Parser(HTTPRequestParser):
        adj: Any

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if self.chunked or self.content_length > SMALL_BODY:
                largest = largest_body(self.command, self.headers)
                self.adj = copy.copy(self.adj)
                self.adj.max_request_body_size = largest + 1
                if self.content_length > largest:
                    self.expect_continue = False  # else waitress invites the body that it is about to refuse

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel
