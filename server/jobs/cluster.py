"""Training on other machines: Celery workers over Redis, with the store on a shared folder."""

import os
import secrets
import socket
from typing import Any

from dash import CeleryManager

from data.errors import SetupError
from data.store import Store

SETTING = "TASTEMAP_REDIS"


class ClusterManager(CeleryManager):
    def __init__(self, url: str) -> None:
        super().__init__(_celery(url))

    def terminate_job(self, job: object) -> None:
        """Dash would end a tab's earlier job when it asks for another. Jobs are cancelled on the queue."""


def run_worker() -> None:
    """Trains for the dashboard that has the same Redis and store, one job at a time, until it is stopped."""
    if not os.environ.get(SETTING):
        raise SetupError(f"Set {SETTING} to the address that the dashboard has, such as redis://localhost:6379/0.")
    _celery(os.environ[SETTING])  # which says if Celery is not installed
    home = Store().home
    os.environ["TASTEMAP_HOME"] = str(home)
    os.chdir(home / "server")  # Celery looks for modules in the current folder
    from server.jobs.celery_tasks import manager

    name = f"{secrets.token_hex(4)}@{worker_name()}"
    manager.handle.worker_main(["--quiet", "worker", "--concurrency=1", f"--hostname={name}"])


def worker_name() -> str:
    return f"worker-{socket.gethostname()}"


def _celery(url: str) -> Any:
    try:
        import celery
    except ImportError as error:
        raise SetupError(f"{SETTING} is set, so install Tastemap with its `celery` extra.") from error
    return celery.Celery(
        "tastemap",
        broker=url,
        backend=url,
        task_default_queue="tastemap",
        task_acks_late=True,  # with a prefetch of one, a busy worker leaves calls to the idle ones
        worker_prefetch_multiplier=1,
        worker_pool_start_method="spawn",  # as on Windows and macOS, so that all systems take one path
        worker_proc_alive_timeout=300,  # a new process imports TensorFlow before it reports
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
