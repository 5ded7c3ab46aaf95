"""The tables that were given, and which of them hold the ratings or orders."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from data.choices import ALL, NONE, Choices
from data.errors import DataError
from data.questions import Question
from data.reading import exports, joins, movielens
from data.sources import databases, vocabulary
from data.sources.finding import CLUTTER, Source, find_sources, stem, typed_sources
from data.sources.own_output import Heading, is_output
from data.sources.table import Table

MOST_SIBLINGS, LARGEST_SIBLING = 12, 200_000_000
OF_PEOPLE = f"{vocabulary.FIRST_NAME}|{vocabulary.MAIL}|contact.*"
PERIOD = re.compile(rf"{vocabulary.MONTH}|[qh]?\d+")


class Files:
    """
    Keeps the tables that it has read, so that a change of choices costs no second parse. Choices can name other files
    only where there is a `folder` to look in, which a browser never has.
    """

    def __init__(self, name: str, own: list[Source], beside: Sequence[Source] = (), folder: Path | None = None) -> None:
        sources = movielens.recognise([*own, *beside])
        self.name, self.folder, self.own, self.beside = name, folder, sources[: len(own)], sources[len(own) :]
        self.unreadable: dict[str, DataError] = {}
        self._tables: dict[tuple[Source, Choices], Table] = {}
        self._heads: dict[str | None, dict[Source, Table]] = {}

    @classmethod
    def at(
        cls, source: Path | str, *, local: bool = False, query: str | None = None, own_headings: Sequence[Heading] = ()
    ) -> "Files":
        """Only a `local` source may be a database's address, or be queried."""
        if local and (databases.is_address(source) or (query and databases.is_sqlite(Path(source)))):
            return cls(databases.name_of(source), typed_sources(databases.tables(source, query)), (), Path())
        path = Path(source)
        name, own = path.resolve().name if path.is_dir() else stem(path.name), find_sources(path, own_headings)
        return cls(name, own, _siblings(path, own_headings), path.parent) if local else cls(name, own)

    def read(self, source: Source, choices: Choices, main: bool = False) -> Table:
        header, baskets = (choices.header, choices.baskets or None) if main else (None, None)
        key = source, Choices(header=header, baskets=baskets, encoding=choices.encoding)
        if key not in self._tables:
            self._tables[key] = source.read(key[1])
        return self._tables[key]

    def find(self, name: str) -> Source:
        """By its name, that of its sheet, or its path."""
        for source in self.own:
            if name in (source.name, source.name.rpartition("/")[2], source.name.rpartition(": ")[2]):
                return source
        for path in (Path(name), self.folder / name) if self.folder else ():
            if path.is_file():
                return find_sources(path)[0]
        raise DataError(f"There is no table “{name}”. Choose from: {', '.join(each.name for each in self.own)}.")

    def heads(self, choices: Choices) -> dict[Source, Table]:
        """The first rows of each table that can be read, where there are several."""
        if len(self.own) > 1 and choices.encoding not in self._heads:
            heads = {}
            for source in self.own:
                try:
                    heads[source] = source.read(Choices(encoding=choices.encoding), head_only=True)
                except Question:
                    raise
                except DataError as error:
                    self.unreadable[source.name] = error
            self._heads[choices.encoding] = {source: head for source, head in heads.items() if head.columns}
        return self._heads.get(choices.encoding, {})

    def with_orders(self, lines: Table, choices: Choices, used: list[Source]) -> Table:
        """With what other tables say of each line's order. Those that give its customer are added to the `used`."""
        heads = sorted(self.heads(choices).items(), key=lambda each: not vocabulary.file_is_about(each[0].name, "main"))
        for find in (joins.order_link, joins.person_link):
            if links := [(at, head, link) for at, head in heads if at not in used and (link := find(lines, head))]:
                series = [source for source, head, _ in links if joins.are_alike(head, links[0][1])]
                orders = joins.stacked([self.read(source, choices) for source in series])
                lines = joins.with_orders(lines, orders, *links[0][2])
                used += series
        for source, head in heads:
            if source not in used and (link := joins.status_link(lines, head)):
                other, (ours, theirs) = self.read(source, choices), link
                if other.is_key(theirs):  # beyond its first rows too
                    rows = joins.matching_rows(lines.columns[ours], other.columns[theirs])
                    lines = joins.joined(lines, other, joins.status_headings(other), rows)
        return lines

    def chained(self, table: Table, choices: Choices, used: Sequence[Source]) -> Table:
        """With the columns of the tables that it refers to, and of those that they refer to, short of any people."""
        heads = {at: head for at, head in self.heads(choices).items() if at not in used and at.name != table.name}
        heads = {at: head for at, head in heads.items() if not _lists_people(head) and not joins.merit(head, []).sales}
        while links := [(at, link) for at, head in heads.items() if (link := joins.foreign_key(table, head))]:
            source, (ours, theirs) = links[0]
            del heads[source]
            other = self.read(source, choices)
            rows = joins.matching_rows(table.columns[ours], other.columns[theirs])
            if other.is_key(theirs) and (rows >= 0).sum() >= table.columns[ours].filled.sum() / 2:
                table = joins.joined(table, other, [at for at in other.headings if at != theirs], rows)
        return table

    def completed(self, lines: Table, choices: Choices, chosen: set[str], used: Sequence[Source]) -> Table:
        """With what the lines lack and a chain of tables gives: the `chosen` columns, the product, or its price."""

        def named(role: str, table: Table) -> list[str]:
            return [each for each in table.headings_for(role) if each not in lines.of_order]

        lacking = [each for each in chosen if not lines.heading(each)]
        roles = [] if choices.item or named("item", lines) else ["item"]
        is_sold = named("quantity", lines) or lines.headings_for("order")
        is_chosen = choices.price or {choices.spend, choices.order_total} - {None, NONE}
        is_priced = is_chosen or any(named(at, lines) for at in ("price", "spend", "rating"))
        roles += ["price"] if is_sold and not is_priced and choices.items != NONE else []
        if not (lacking or roles):
            return lines
        chain = self.chained(lines, choices, used)
        wanted = [*filter(None, map(chain.heading, lacking)), *(at for role in roles for at in named(role, chain))]
        columns, origins = {at: chain.columns[at] for at in wanted}, {at: chain.origins[at] for at in wanted}
        return replace(lines, columns=lines.columns | columns, origins=lines.origins | origins)

    def main_sources(self, choices: Choices) -> list[Source]:
        """Several where they have the same headings, and are dated orders or are named as a series."""
        if choices.table and choices.table != ALL:
            return [self.find(choices.table)]
        if len(self.own) == 1:
            return self.own
        heads = {at: head for at, head in self.heads(choices).items() if at.name not in (choices.users, choices.items)}
        if not heads:
            raise next(iter(self.unreadable.values()), DataError("No table is left to hold the ratings or orders."))
        merits = {source: joins.merit(head, list(heads.values())) for source, head in heads.items()}
        best = max(heads, key=lambda source: (merits[source], source.size, len(heads[source])))
        alike = [each for each in heads if joins.are_alike(heads[each], heads[best])]
        dated = all(heads[best].headings_for(role) for role in ("order", "date"))
        dated |= exports.recognise(heads[best]) is not None
        series = [each for each in alike if _series(each.name, dated) == _series(best.name, dated)]
        rivals = [at for at in heads if merits[at] == merits[best] and (merits[best].sales or at.size > best.size / 2)]
        candidates = dict.fromkeys([*series, *rivals, *(alike if heads[best].named else ())])
        if len(candidates) > len(series) and choices.table != ALL:
            answers = {each.name: each.name for each in candidates}
            answers |= {"All that have the same headings, together": ALL} if len(alike) > 1 else {}
            raise Question("More than one table could hold the ratings or orders. Which does?", "table", answers)
        return alike if choices.table == ALL else series


def _lists_people(table: Table) -> bool:
    return any(vocabulary.means(heading, OF_PEOPLE) for heading in table.headings)


def _series(name: str, dated_orders: bool) -> list[str]:
    """What is left of a name without its dates and numbers. Among dated orders, only a word for returns is."""
    words = [re.sub(r"\d+", "", word) for word in vocabulary.words(name) if not PERIOD.fullmatch(word)]
    apart = f"{vocabulary.REFUND}|retour|cancel|credit|test"
    return [word for word in words if not dated_orders or re.match(apart, word)]


def _siblings(path: Path, own_headings: Sequence[Heading]) -> list[Source]:
    """Tables next to a single file whose names speak of users or items. Among many, none is likely to belong."""
    found: list[Source] = []
    with suppress(OSError):
        others = sorted(path.parent.iterdir()) if path.is_file() and path.suffix != ".zip" else []
        named = [at for at in others if any(vocabulary.file_is_about(at.name, side) for side in ("user", "item"))]
        plain = [at for at in named if at.name != path.name and at.suffix != ".zip" and not CLUTTER.search(at.name)]
        beside = [
            at
            for at in plain
            if at.is_file() and at.stat().st_size < LARGEST_SIBLING and not is_output(at, own_headings)
        ]
        if len(beside) > MOST_SIBLINGS:
            return []
        for each in beside:
            with suppress(DataError):
                found += find_sources(each)
    return found
