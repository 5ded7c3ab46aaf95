"""The preview's controls. Each shows what was chosen, or else what was guessed."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import html
from dash.development.base_component import Component

from components.data.values import Values, answer_text
from components.widgets import theme
from data.choices import ALL, COLUMNS, DISCOUNTS, ENCODINGS, NONE
from data.history.dataset import Dataset
from data.questions import Question, Questions
from data.reading.reader import Reading
from data.sources.table import Table

FORM, ANSWER = "data-choice", "data-answer"
SUGGESTIONS = 2000
MOST_ANSWERS = 40

OPTIONS = {
    "wide": ("Layout", {"no": "A row per rating or purchase", "yes": "A column per item"}),
    "header": ("Headings", {"yes": "In the first row", "no": "There are none"}),
    "kind": ("Rows are", {"ratings": "Ratings", "events": "Purchases or events"}),
    "decimal": ("Numbers", {"point": "1,234.5", "comma": "1.234,5"}),
    "date_order": ("Dates", {"day": "Day first", "month": "Month first"}),
    "baskets": ("Baskets", {"no": "A row has one product", "yes": "A row lists a basket"}),
    "keep_names": ("Customers' names", {"no": "Are not stored", "yes": "Are stored, as labels"}),
    "keep_emails": ("Customers' emails", {"no": "Are not stored", "yes": "Are stored, for exports"}),
    "discount_as": ("A discount is", {value: label for label, value in DISCOUNTS.items()}),
}
PERIOD = {"since": "From", "until": "To"}
FOLDED = {*OPTIONS, "table", "users", "items", "not_rated", "lowest", "highest", "guest", "consent", "stock"}


def questions(asked: Question) -> Component:
    """Each way to answer says what it leads to."""
    listed = asked.questions if isinstance(asked, Questions) else [asked]
    groups = []
    for number, question in enumerate(listed):
        radios = [
            dmc.Radio(label=each.label, description=each.outcome or None, value=answer_text(each))
            for each in question.answers[:MOST_ANSWERS]
        ]
        id = {"group": ANSWER, "choice": str(number)}
        groups.append(dmc.RadioGroup(dmc.Stack(radios, gap=6, mt="xs"), id=id, label=question.text))
    title = "One question first" if len(listed) == 1 else f"{len(listed)} questions first"
    return dmc.Alert(dmc.Stack(groups), title=title, mb="md")


class Form:
    """`values` are what the controls are to hold. The `reading`, as far as it got, has what there is to choose from."""

    def __init__(self, values: Values, reading: Reading | None, table: Table | None, dataset: Dataset | None) -> None:
        self.values, self.headings, self.dataset = values, table.headings if table else [], dataset
        self.tables = [source.name for source in reading.files.own] if reading else []
        self.all_headings = list(dict.fromkeys([*(reading.headings if reading else ()), *(values.get("ignore") or ())]))
        self.linked = reading.linked_headings() if reading and table else []
        self.showing: Values = {}

    def encoding(self) -> Component:
        """For text that is not Unicode. It stands beside the names that it affects, or else among the other options."""
        return self._select("encoding", "Text encoding", {value: label for label, value in ENCODINGS.items()})

    def layout(self, unfolded: bool) -> list[Component]:
        more = html.Details(
            [html.Summary("More options"), _grid(self._more())], open=unfolded, className="training-settings"
        )
        main = [theme.section("Columns", _grid(self._columns())), theme.section("What counts", _grid(self._limits()))]
        return [*(main if self.headings else []), more]

    def _columns(self) -> list[Component]:
        if self.values.get("baskets") == "yes":
            return []
        roles = ["user"] if self.values.get("wide") == "yes" else list(COLUMNS)
        needed, selects = () if roles == ["user"] else ("user", "item"), []
        for role in roles:
            headings = [*self.headings, *(self.linked if role in ("item", "item_name", "price") else ())]
            options = ({} if role in needed else {NONE: "None"}) | {each: each for each in headings}
            selects.append(self._select(role, COLUMNS[role], options))
        categories = self.dataset.items.select_dtypes("category") if self.dataset else ()
        if levels := {each: each for each in (*categories, self.values.get("level")) if each}:
            selects.append(self._select("level", "Map in place of products", levels, "Single products"))
        return selects

    def _limits(self) -> list[Component]:
        controls: list[Component] = []
        if self.values.get("like") is not None:
            like = self._control(dmc.NumberInput, "like", "Lowest rating that is a like", debounce=600)
            controls.append(html.Div(like, className="across"))
        if self.values.get("since") or self.values.get("until"):
            look: Values = {"valueFormat": "D MMM YYYY", "clearable": True}
            controls += [self._control(dmc.DatePickerInput, name, label, **look) for name, label in PERIOD.items()]
        if any(self.values.get(role) not in (None, NONE) for role in ("price", "spend")):
            controls.append(
                self._control(dmc.TextInput, "currency", "Currency", placeholder="Such as EUR", debounce=True)
            )
        if self.values.get("like") is None:
            controls.append(self._names("fees", "item", "Fees: revenue, but not on the map", "Postage, gift wrap…"))
        ignore = self._control(
            dmc.MultiSelect, "ignore", "Columns to leave out", data=self.all_headings, searchable=True
        )
        return [
            *controls,
            *self._answered("keep_rows", "Rows that count"),
            *self._answered("accept", "Accepted in this update"),
            self._names("exclude_items", "item", "Products to leave out", "Samples, carrier bags…"),
            self._names("exclude_users", "user", "Customers to leave out", "A wholesaler, test accounts…"),
            html.Div(ignore, className="across"),
        ]

    def _more(self) -> list[Component]:
        tables = dict(zip(self.tables, self.tables, strict=True))
        lists = {
            "table": ("Ratings or orders are in", tables | {ALL: "All with the same headings"}),
            "users": ("Customers are listed in", {NONE: "No table"} | tables),
            "items": ("Products are listed in", {NONE: "No table"} | tables),
        }
        headings = {each: each for each in self.all_headings}
        of_any_table = {
            "consent": ("Consent to marketing is in", {NONE: "No column"} | headings),
            "stock": ("Stock is in", {NONE: "No column"} | headings),
        }
        selects = (lists if len(tables) > 1 else {}) | OPTIONS | of_any_table
        return [
            *(self._select(name, label, options, "Automatic") for name, (label, options) in selects.items()),
            self._control(dmc.TextInput, "not_rated", "Value that means not rated", debounce=True),
            self._control(dmc.NumberInput, "lowest", "Lowest rating", debounce=True),
            self._control(dmc.NumberInput, "highest", "Highest rating", debounce=True),
            self._control(dmc.TextInput, "guest", "Customer id of guests", debounce=True),
            *([] if "encoding" in self.showing else [self.encoding()]),
        ]

    def _answered(self, choice: str, label: str) -> list[Component]:
        """The answers given so far, each of which can be taken back."""
        if not self.values.get(choice):
            return []
        return [html.Div(self._control(dmc.TagsInput, choice, label, splitChars=[]), className="across")]

    def _names(self, choice: str, side: str, label: str, examples: str) -> Component:
        """The busiest are suggested, and any other may be typed."""
        names = []
        if self.dataset:
            busiest = np.argsort(-np.bincount(self.dataset.pairs[side]), kind="stable")[:SUGGESTIONS]
            names = getattr(self.dataset, f"{side}s")["name"].take(busiest).unique().tolist()
        look: Values = {
            "data": names,
            "limit": 50,
            "splitChars": [],
            "placeholder": examples,
            "acceptValueOnBlur": True,
        }
        return html.Div(self._control(dmc.TagsInput, choice, label, **look), className="across")

    def _select(self, name: str, label: str, options: dict[str, str], cleared: str | None = None) -> Component:
        """It can be cleared only if there are words for what that means."""
        data = [{"value": value, "label": text} for value, text in options.items()]
        look: Values = {"allowDeselect": False, "clearable": bool(cleared), "searchable": len(data) > 12, "limit": 200}
        return self._control(dmc.Select, name, label, data=data, placeholder=cleared or "Automatic", **look)

    def _control(self, kind: Any, name: str, label: str, **look: Any) -> Component:
        self.showing[name] = self.values.get(name)
        value = {} if self.showing[name] is None else {"value": self.showing[name]}
        return kind(id={"group": FORM, "choice": name}, label=label, size="xs", **value, **look)


def _grid(controls: list[Component]) -> Component:
    return html.Div(controls, className="data-fields")
