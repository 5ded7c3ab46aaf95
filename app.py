"""Builds the dashboard and serves it. `python app.py` takes the same options as `tastemap`."""

import gc
import mimetypes
import signal
from dataclasses import replace
from pathlib import Path

from dash import Dash
from threadpoolctl import threadpool_limits

from components import shell
from data.choices import Choices
from data.store import Store
from server import access, faults, keys, listening, opening, uploads
from server.address import Address
from server.jobs import logs
from server.services import Services

ASSETS = Path(__file__).resolve().parent / "assets"
ICON = "favicon.svg"
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(services: Services, address: Address | None = None) -> Dash:
    """Its jobs wait until `services.jobs.start()`."""
    address = address or Address()
    for ending, kind in MEDIA_TYPES.items():  # Windows takes them from its registry, where other programs change them
        mimetypes.add_type(kind, ending)
    app = Dash(
        __name__,
        title="Tastemap",
        update_title=None,
        assets_folder=str(ASSETS),
        requests_pathname_prefix=address.prefix,
        routes_pathname_prefix="/",
        suppress_callback_exceptions=True,
        # Controls begin at their stores' defaults, and reading the address sets the rest going. Dash is slow to order
        # many calls at once.
        prevent_initial_callbacks=True,
        on_error=faults.on_callback_error,
        add_log_handler=False,
    )
    app.index_string = app.index_string.replace("{%favicon%}", f'<link rel="icon" href="{app.get_asset_url(ICON)}">')
    access.protect(app.server, services.store, address)
    faults.register(app.server, services.store)
    uploads.register(app.server, services)
    services.jobs.register(app)
    app.layout = shell.layout
    shell.register(app, services)
    return app


def serve(
    path: str | Path | None = None,
    *,
    choices: Choices | None = None,
    host: str = Address.host,
    port: int = Address.port,
    url: str | None = None,
    browser: bool = True,
) -> None:
    """Serves until it is interrupted, and then stops its jobs. Port 0 picks a free one."""
    store, address = Store(), Address(host, port, url)
    access.require_login_if_shared(store, address)
    logs.keep(store.home, "server")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with address.listen() as listener:
        address = replace(address, port=listener.getsockname()[1])
        services = Services(store)
        try:
            opening.prepare(services, path, choices or Choices())
            app = create_app(services, address)
            threadpool_limits(1, "blas")  # each viewer has a thread, and idle BLAS threads would spin beside them
            gc.freeze()  # else each full collection walks every imported module, and holds up a click
            services.jobs.start()
            gate = access.gate_of(app.server)
            print(f"Tastemap is at {keys.link(address.link, gate.key)}  (Ctrl+C stops it)", flush=True)
            if browser:
                keys.open_browser(address.link, gate.key, store)
            listening.answer_requests(app.server, gate, listener, address)
        finally:
            services.jobs.stop()


if __name__ == "__main__":
    import cli

    cli.main()
