"""Training on the page: the Train button and earlier runs, and the progress of jobs, which every view shows."""

from dash import Dash

from components.training import form, poll, rows, runs
from components.training.form import panel
from components.training.poll import CHANGED, COMING, start, watch
from components.training.poll import layout as status
from components.training.progress import strip_layout as strip
from server.services import Services

__all__ = ["CHANGED", "COMING", "panel", "register", "start", "status", "strip", "watch"]


def register(app: Dash, services: Services) -> None:
    for module in (form, poll, rows, runs):
        module.register(app, services)
