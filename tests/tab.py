"""A browser tab without the browser: it makes the requests that Dash's page makes, and runs no JavaScript."""

import json

import requests

from components.data.adding import OPENED
from components.data.library import DATASET
from tests.serving import COOKIE

ALL = ["ALL"]


class Tab:
    """`props` holds the page as {id: {property: value}}. `errors` holds what the page would show as a notification."""

    def __init__(self, url, session=None):
        self.url, self.session = url, session or new_session()
        self.props, self.errors = {}, []
        self._index(self._ask("GET", "_dash-layout"))
        declared = self._ask("GET", "_dash-dependencies")
        self.callbacks = [each for each in declared if not each["clientside_function"]]

    def open(self, query=""):
        self.set(address={"query": query, "first": True}, webgl=True)
        return self

    def set(self, **stores):
        self.change({id: {"data": data} for id, data in stores.items()})

    def press(self, id):
        """Any button, even one that the page did not show."""
        self.count(id, "n_clicks")

    def poll(self):
        self.count("training-timer", "n_intervals")

    def show_data(self):
        """Turns to the Data view, and returns the key of the data set that it shows."""
        self.set(view="data", **{OPENED: {"run": self.props["run"]["data"]}})
        return self.props[DATASET]["data"]

    def train(self, seed):
        """Presses Train on the Data view, and returns the run's key."""
        self.show_data()
        self.change({"training-seed": {"value": seed}})
        self.press("train")
        return self.props["run"]["data"]

    def upload(self, name, content):
        upload = self._ask("POST", "uploads")["upload"]
        self._ask("PUT", f"uploads/{upload}", params={"name": name}, data=content)
        self.set(upload={"id": upload})

    def count(self, id, counter):
        id = _spelled(id)
        self.change({id: {counter: (self.props.get(id, {}).get(counter) or 0) + 1}})

    def text(self, id):
        """Everything in this component, as JSON."""
        return json.dumps(self.props[id].get("children"), ensure_ascii=False)

    def change(self, updates):
        """Runs the callbacks that follow from it, one after another, until the page is at rest."""
        waiting = {}
        self._apply(updates, waiting)
        while waiting:
            number = next(iter(waiting))
            answer = self._call(self.callbacks[number], waiting.pop(number))
            self._apply(answer.get("response", {}), waiting, source=number)
            self._apply(answer.get("sideUpdate", {}), waiting)

    def _apply(self, updates, waiting, source=None):
        for id, props in updates.items():
            self.props.setdefault(id, {}).update(props)
            self._index(props.get("children"))
            self.errors += [notice["message"] for notice in props.get("sendNotifications", [])]
            for number, callback in enumerate(self.callbacks):
                for each in callback["inputs"]:
                    if number != source and each["property"] in props and _matches(each["id"], id):
                        waiting.setdefault(number, []).append(f"{id}.{each['property']}")

    def _call(self, callback, changed):
        body = {"output": callback["output"], "changedPropIds": list(dict.fromkeys(changed))}
        body |= {kind: [self._fill(**each) for each in callback[kind]] for kind in ("inputs", "state")}
        if not callback["no_output"]:
            names = callback["output"].strip(".").split("...")
            outputs = [self._fill(*name.rsplit(".", 1), values=False) for name in names]
            body["outputs"] = outputs if callback["output"].startswith("..") else outputs[0]
        answer = self._ask("POST", "_dash-update-component", json=body)
        assert not callback["background"] or "job" in answer, answer  # it is started, and not waited for
        return answer

    def _fill(self, id, property, values=True, **_):
        def one(id):
            value = {"value": self.props.get(id, {}).get(property)} if values else {}
            return {"id": json.loads(id) if id.startswith("{") else id, "property": property, **value}

        return [one(each) for each in self.props if _matches(id, each)] if '["ALL"]' in id else one(id)

    def _index(self, node):
        if isinstance(node, list):
            for child in node:
                self._index(child)
        elif isinstance(node, dict) and "props" in node:
            if "id" in node["props"]:
                self.props[_spelled(node["props"]["id"])] = dict(node["props"])
            self._index(node["props"].get("children"))

    def _ask(self, method, path, **options):
        response = self.session.request(method, self.url + path, **options)
        response.raise_for_status()
        return response.json() if response.content else {}


def new_session(*, with_key=True):
    session = requests.Session()
    session.trust_env = False  # no proxy of the machine's stands between us and loopback
    if with_key:
        session.cookies.set(**COOKIE)
    return session


def _spelled(id):
    return id if isinstance(id, str) else json.dumps(id, sort_keys=True, separators=(",", ":"))


def _matches(pattern, id):
    if not (pattern.startswith("{") and id.startswith("{")):
        return pattern == id
    wanted, given = json.loads(pattern), json.loads(id)
    return wanted.keys() == given.keys() and all(value in (ALL, given[name]) for name, value in wanted.items())
