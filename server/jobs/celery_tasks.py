"""A worker's Celery app. Each process that it spawns inherits no task, and imports this again."""

import os

from celery.signals import worker_process_init
from dash import Dash

from data.store import Store
from server.jobs import cluster, dispatch, logs, work

manager = cluster.ClusterManager(os.environ[cluster.SETTING])
manager.handle.conf.imports = [__name__]
logs.keep(Store().home, cluster.worker_name())
dispatch.register_callback(Dash(__name__), manager)
worker_process_init.connect(lambda **_: work.warm_up(), weak=False)
