"""Quantity, price, total, discount and refund: a heading suggests each, and their arithmetic decides."""

from itertools import permutations

import numpy as np

from data.choices import DISCOUNTS, NONE
from data.questions import Question
from data.reading.contents import JUDGED_ROWS
from data.reading.roles import Roles
from data.sources.vocabulary import GROSS, is_code, is_known, means, rank

DEEPEST_CUT, HIGHEST_TAX = 0.3, 1.35  # what a total may be, over price times quantity
SMALL_COUNT = 12
LINE_TIER, NET_TIER = 0, 1  # among the headings for totals


@np.errstate(all="ignore")
def find_amounts(roles: Roles) -> None:
    if not roles.export:
        roles.settle("quantity", _numeric(roles, "quantity"))
        roles.settle("quantity", [each for each in _numeric(roles, "spend") if _is_count(roles, each)])
        roles.settle("price", _numeric(roles, "price"))
        _find_total(roles)
        _find_product(roles)
        _per_unit_or_line(roles)
        _find_deductions(roles)
        roles.settle("returned", _numeric(roles, "returned") if roles["quantity"] else [])
    if roles["price"] or roles["spend"]:
        roles.settle("currency", roles.named("currency"))
        roles.discount_as = roles.discount_as or (roles["discount"] and _discount_form(roles, roles.taken["discount"]))


def _numeric(roles: Roles, role: str) -> list[str]:
    named = [each for each in roles.named(role) if roles.of[each].is_numeric and roles.of[each].numbers.any()]
    return [each for each in named if role in ("discount", "refund") or each not in roles.table.of_order]


def _numbers(roles: Roles, role: str) -> np.ndarray:
    return roles.of[roles.taken[role]].judged if roles[role] else np.ones(min(len(roles.table), JUDGED_ROWS))


def _share(ratios: np.ndarray, low: float = 0.99, high: float = 1.01) -> float:
    """Of those that are defined, how many lie in the range."""
    ratios = ratios[np.isfinite(ratios)]
    return float(((ratios >= low) & (ratios <= high)).sum() / max(1, len(ratios)))


def _is_count(roles: Roles, heading: str) -> bool:
    """An "amount" is a quantity if it is small and whole beside other money, and no multiple of that."""
    others = [each for each in _numeric(roles, "price") + _numeric(roles, "spend") if each != heading]
    numbers = roles.of[heading].judged
    if (
        not (others and means(heading, "amount"))
        or _share(numbers % 1, 0, 0) < 0.95
        or np.nanmedian(numbers) > SMALL_COUNT
    ):
        return False
    return _share(numbers / roles.of[others[0]].judged % 1, 0, 0) < 0.9


def _find_total(roles: Roles) -> None:
    """A total must be that of its line, and near price times quantity where both are given."""
    gross = _numbers(roles, "price") * _numbers(roles, "quantity")
    for heading in _numeric(roles, "spend"):
        ratios, of_line = roles.of[heading].judged / gross, rank(heading, "spend") == LINE_TIER
        near = not roles["price"] or _share(ratios, DEEPEST_CUT, HIGHEST_TAX if roles["quantity"] else np.inf) >= 0.9
        if near and (of_line or (roles["price"] and _share(ratios) > 0.98) or not _is_of_order(roles, heading)):
            return roles.settle("spend", [heading])
        if of_line:
            text = f"“{heading}” is far from “{roles['price']}” times the quantity. Which was paid?"
            raise Question(text, "spend", {heading: heading, "Price times quantity": NONE})


def _find_product(roles: Roles) -> None:
    """Under headings that say too little: three columns of which two multiply to give the third."""
    wanted = ("quantity", "price", "spend")
    if roles["quantity"] and (roles["price"] or roles["spend"]):
        return
    unknown = [each for each in roles.free()[:40] if not (is_known(each) or is_code(each))]
    unknown = [each for each in unknown if roles.of[each].is_numeric and roles.of[each].column.variety > 1][:8]
    for trio in permutations([*unknown, *filter(None, map(roles.found.get, wanted))], 3):
        if all(roles.found.get(role, each) == each for role, each in zip(wanted, trio, strict=True)):
            count, price, total = (roles.of[each].judged[:2000] for each in trio)
            is_count = not (count % 1 > 0).any() and np.nanmean(count) <= np.nanmean(price)
            if is_count and _share(count * price / total) > 0.95:
                return roles.found.update(zip(wanted, trio, strict=True))


def _per_unit_or_line(roles: Roles) -> None:
    """A lone column of money is per unit if it stays put for a product as the quantity changes."""
    given = [role for role in ("price", "spend") if roles[role]]
    if len(given) == 1 and roles["quantity"] and not (roles.choices.price or roles.choices.spend):
        money, units = _numbers(roles, given[0]), _numbers(roles, "quantity")
        moves = {"price": _movement(roles, money, units), "spend": _movement(roles, money / units, units)}
        other = "spend" if given == ["price"] else "price"
        if moves[other] < moves[given[0]] / 4:
            roles.found |= {other: roles[given[0]], given[0]: None}


def _find_deductions(roles: Roles) -> None:
    """A discount is taken off unless the total has had it, and a refund unless the total is called net."""
    if not (roles["price"] or roles["spend"]):
        return
    total, paid = roles["spend"], _numbers(roles, "spend") / _numbers(roles, "quantity")
    for heading in _numeric(roles, "discount")[:1]:
        off = np.nan_to_num(roles.of[heading].judged)
        if roles["price"]:
            is_gross = not total or _share((paid / _numbers(roles, "price"))[off > 0]) > 0.9
        else:
            is_gross = _movement(roles, paid, off) < 0.002 or means(str(total), f".*{GROSS}.*")
        if is_gross:
            roles.settle("discount", [heading])
    if total and rank(total, "spend") == NET_TIER:
        return
    for heading in _numeric(roles, "refund")[:1]:
        if roles.of[heading].numbers.max() > 1 or roles.of[heading].numbers.min() < 0:  # not a flag
            roles.settle("order_refund" if _is_of_order(roles, heading) else "refund", [heading])


def _discount_form(roles: Roles, heading: str) -> str:
    off = roles.of[heading].judged
    gross = _numbers(roles, "spend") if roles["spend"] else _numbers(roles, "price") * _numbers(roles, "quantity")
    is_money = means(heading, ".*(?:amount|amt|value|total|betrag|montant|importe|valor).*")
    has_signs, top = roles.of[heading].column.matches(".*%").any(), np.nanmax(off, initial=0)
    if top <= 1 and not (is_money or has_signs or ("%" in heading and top == 1)):
        return "fraction"
    if has_signs or "%" in heading or means(heading, ".*(?:perc|pct|prozent|rate|taux|porcent).*"):
        return "percent"
    form = "order" if _is_of_order(roles, heading) else "line"
    if is_money or ((off % 1 > 0).any() and not (form == "line" and (off > gross).any())):
        return form
    raise Question(f"What does {off[off > 0][0]:g} mean in “{heading}”?", "discount_as", DISCOUNTS)


def _neighbours(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row numbers of each two rows that follow one another in a group."""
    order = np.argsort(groups, kind="stable")
    same = np.diff(groups[order]) == 0
    return order[:-1][same], order[1:][same]


def _movement(roles: Roles, money: np.ndarray, cause: np.ndarray) -> float:
    """By what share a product's money usually changes from one row to the next as `cause` does. NaN if unknown."""
    first, second = _neighbours(roles.column("item").codes[:JUDGED_ROWS] if roles["item"] else np.arange(0))
    changes = np.abs(np.log(money[second] / money[first]))[cause[first] != cause[second]]
    return float(np.median(changes[np.isfinite(changes)])) if np.isfinite(changes).sum() > 2 else np.nan


def _is_of_order(roles: Roles, heading: str) -> bool:
    """Whether the later lines of an order repeat it or leave it blank."""
    first, second = (roles.of[heading].judged[rows] for rows in _neighbours(roles.orders(slice(JUDGED_ROWS))))
    repeated = ((first == second) | np.isnan(second))[(first > 0) | (second > 0)]
    is_told = len(repeated) > (not roles["order"]) and (roles.of[heading].column.variety > 1 or bool(roles["price"]))
    return heading in roles.table.of_order or (is_told and repeated.mean() > 0.95)
