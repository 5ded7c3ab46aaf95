"""What the page shows for a selection, without a browser. A selection or a group may be given as its JSON."""

import json

from plotly.io.json import to_json_plotly

from components.answers import kinds
from components.answers.answer import Viewing
from components.state.link import read_selection
from models.analysis.groups.groups import GroupSelection
from models.training.stored import stored_map


def text(components):
    return json.dumps(json.loads(to_json_plotly(components)), ensure_ascii=False)


def selecting(group, versus=None):
    return GroupSelection(group=group, versus=versus)


def panel(run, selection, **view):
    return kinds.panel(run, read_selection(selection), Viewing(**view))


def marks(run, selection, **view):
    return kinds.marks(run, stored_map(run), read_selection(selection), Viewing(**view))


def lit(run, selection, **view):
    """The rows that light up on the map, by their entry in its key."""
    return {each["key"]: each["rows"] for each in marks(run, selection, **view)["groups"]}
