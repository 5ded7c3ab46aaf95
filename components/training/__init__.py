"""Training on the page: the Train button and earlier runs, and the progress of jobs, which every view shows."""

from dash import Dash

from components.training import form, poll, progress, runs
from components.training.form import panel
from components.training.poll import COMING, start, watch
from components.training.poll import layout as status
from server.services import Services

__all__ = ["COMING", "panel", "register", "start", "status", "watch"]


def register(app: Dash, services: Services) -> None:
    for module in (form, poll, progress, runs):
        module.register(app, services)
