"""What a viewer is looking at, and its spelling in the page's address."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlencode

VIEWS = ("explore", "trends", "compare", "data")
TABS = ("similar", "basket", "fans")
CONTROL_SHARES = (0, 0.1, 0.2)
SHEETS = ("segments", "demographics", "comparison")


@dataclass(frozen=True)
class Link:
    """Each field is the value of the shell's store of the same name."""

    view: str = "explore"
    run: str | None = None
    selection: dict[str, Any] | None = None
    colour: str = "regions"
    highlight: str | None = None
    dims: int = 2
    hidden: list[str] = field(default_factory=list)
    nu: float | None = None
    grow: bool = False
    large: bool = False
    zoom: list[float] | None = None
    tab: str = TABS[0]
    sheet: str | None = None
    period: str | None = None
    grain: str | None = None
    measure: str | None = None
    between: list[str] | None = None


def encode(link: Link) -> str:
    """A query string that leaves out the defaults."""
    defaults = asdict(Link())
    changed = {name: value for name, value in asdict(link).items() if value not in (defaults[name], None)}
    selection = changed.get("selection")
    if selection and "row" in selection:
        changed[selection["kind"]] = changed.pop("selection")["row"]
    spelled = {name: value if name in _TEXT else _compact(value) for name, value in changed.items()}
    return urlencode(spelled, safe=":,")


def decode(query: str) -> tuple[Link, bool]:
    """The link, and whether all of it could be read. What cannot be read keeps its default."""
    values: dict[str, Any] = {}
    whole = True
    for name, text in parse_qsl(query.removeprefix("?"), keep_blank_values=True):
        if name not in _VALID:
            continue
        value = text if name in _TEXT else _parsed(text)
        if not _VALID[name](value):
            whole = False
        elif name in ("item", "user"):
            values["selection"] = {"kind": name, "row": value}
        else:
            values[name] = value
    return Link(**values), whole


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _row(value: Any) -> bool:
    return type(value) is int and value >= 0


def _number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e12


def _list(value: Any, valid: Callable[[Any], bool]) -> bool:
    return isinstance(value, list) and all(map(valid, value))


def _text(value: Any) -> bool:
    return isinstance(value, str)


def _between(value: Any) -> bool:
    return _list(value, _text) and len(value) <= 2


def _group(value: Any) -> bool:
    match value:
        case {"segment": segment}:
            return len(value) == 1 and _row(segment)
        case {"overdue": True}:
            return len(value) == 1
        case {"saved": saved}:
            return len(value) == 1 and _text(saved)
        case {"moved": [_, _] as ends, "between": between}:
            return len(value) == 2 and _list(ends, _row) and _between(between)
        case {"outline": [_, _, _, *_] as corners}:
            return len(value) == 1 and _list(corners, lambda corner: _list(corner, _number) and len(corner) == 2)
        case {"filters": dict(filters)}:
            return len(value) == 1 and all(_list(labels, _text) for labels in filters.values())
    return False


def _selection(value: Any) -> bool:
    match value:
        case {"kind": "group", "group": group, "versus": versus}:
            return _group(group) and (versus is None or _group(versus))
        case {"kind": "campaign", "items": items, "labels": labels, "area": area, "size": size, "new_only": bool()}:
            products = _list(items, _row) and _list(labels, lambda pair: _list(pair, _text) and len(pair) == 2)
            settings = _row(size) and 0 < size < 1e9 and value.get("control") in CONTROL_SHARES
            return products and settings and (area is None or (_group(area) and "outline" in area))
    return False


_TEXT = ("view", "run", "colour", "highlight", "tab", "sheet", "period", "grain", "measure")
_VALID: dict[str, Callable[[Any], bool]] = {
    "view": lambda value: value in VIEWS,
    "run": _text,
    "item": _row,
    "user": _row,
    "selection": _selection,
    "colour": _text,
    "highlight": _text,
    "dims": lambda value: type(value) is int and value in (2, 3),
    "hidden": lambda value: value in ([], ["users"], ["items"]),
    "nu": _number,
    "grow": lambda value: isinstance(value, bool),
    "large": lambda value: isinstance(value, bool),
    "tab": lambda value: value in TABS,
    "sheet": lambda value: value in SHEETS,
    "period": _text,
    "grain": lambda value: value in ("month", "week"),
    "measure": _text,
    "between": _between,
    "zoom": lambda value: _list(value, _number) and len(value) in (4, 9),
}
