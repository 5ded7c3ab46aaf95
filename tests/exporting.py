"""The tables that the page's buttons save, without a browser."""

from components.state.link import DEFAULTS
from models.tables.registry import ON_PAGE


def export(run, name, selection=None, **view):
    return ON_PAGE[name].export(run, DEFAULTS | view | {"selection": selection})


def exported(run, name, selection=None, **view):
    return export(run, name, selection, **view).rows
