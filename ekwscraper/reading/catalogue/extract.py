"""Reads one record's fields, and notes which text it has thereby accounted for."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import reduce
from itertools import islice
from typing import Any
from urllib.parse import unquote

from ekwscraper.messages import N_, Message
from ekwscraper.reading import values
from ekwscraper.reading.catalogue import furniture, markup, price_words, tables
from ekwscraper.reading.catalogue.amounts import common_holder
from ekwscraper.reading.catalogue.convert import Converter
from ekwscraper.reading.catalogue.data import is_data
from ekwscraper.reading.catalogue.data_values import amount, sale_price
from ekwscraper.reading.catalogue.document import placed
from ekwscraper.reading.catalogue.fields import FieldSpec, Value, name_for, plain
from ekwscraper.reading.catalogue.labels import beside, check_label
from ekwscraper.reading.catalogue.nodes import Match, Node, holds, lineage, text_of
from ekwscraper.reading.catalogue.sections import Layout
from ekwscraper.reading.catalogue.selector import select
from ekwscraper.reading.catalogue.visible_text import VisibleText
from ekwscraper.reading.outcome import Refusal, Violation
from ekwscraper.reading.refusals import (
    changed,
    foreign,
    implausible,
    misidentified,
    quoted,
    unmatched,
)

_LONGEST_PRICE_BOX = 150


class Extraction:
    def __init__(
        self,
        converter: Converter,
        layout: Layout,
        scope: Node,
        where: str = "",
        variant: markup.Item | None = None,
    ) -> None:
        self.converter = converter
        self.definition = converter.definition
        self.document = converter.document
        self.layout = layout
        self.scope = scope
        self.where = where
        self.variant = variant
        """The product of the page's markup that this record is, if the page has variants."""
        self.violations: list[Violation] = []
        self.read: set[int] = set()
        """The ids of the nodes whose text is accounted for."""
        self.tables: dict[int, tuple[str, Node]] = {}
        self.prices: list[tuple[str, Value, Node]] = []
        self.absent: list[tuple[str, FieldSpec, Node]] = []
        """The optional fields that were not found, each with the element that was searched."""
        self._pairs: dict[int, dict[str, tables.LabelledCell]] = {}
        self._items: dict[tuple[int, str], list[markup.Item]] = {}
        self.values = self._record(layout.fields, scope, "")
        """The fields that could be read."""

    def refuse(self, refusal: Refusal, field: str, place: str = "") -> None:
        where = Message.join(", ", filter(None, (self.where, field, place)))
        self.violations.append(placed(refusal, self.document, field, where))

    def marked_up(self, path: str, scope: Node | None = None) -> list[markup.Property]:
        """A page's markup often stands in its head; that of one record among several cannot."""
        kind, names = markup.split_path(path)
        if scope is None or scope is self.scope:
            if self.variant and kind == "Product":
                return markup.properties([self.variant], names)
            scope = self.scope if self.layout.has_several else self.document.root
        if (scope.mem_id, kind) not in self._items:
            self._items[scope.mem_id, kind] = markup.items(scope, kind)
        return markup.properties(self._items[scope.mem_id, kind], names)

    def marked_up_as(self, spec: Value, path: str, scope: Node | None = None) -> list[Match]:
        """One match for each distinct value. Raises Refusal for a price in another currency."""
        found = self.marked_up(path, scope)
        if spec.kind == "money":
            currency = self.definition.currency_of(spec)
            ours = [one for one in found if (one.currency or currency).upper() == currency]
            if found and not ours:
                template = N_("The markup's price is in {text}, not {currency}.")
                message = Message(template, text=quoted(found[0].currency), currency=currency)
                raise foreign("currency", message)
            found = ours
        return list({one.match.text: one.match for one in found}.values())

    def _record(self, fields: Mapping[str, FieldSpec], scope: Node, prefix: str) -> dict[str, Any]:
        record: dict[str, Any] = {}
        for name, spec in fields.items():
            try:
                record[name] = self._field(prefix + name, spec, scope)
            except Refusal as refusal:
                if refusal.violation.check == "pattern" and prefix + name in self.definition.key:
                    refusal = misidentified("pattern", refusal.violation.message)
                self.refuse(refusal, prefix + name)
            if spec.kind == "money":
                record |= self.definition.companions(name, spec)
        return record

    def _field(self, name: str, spec: FieldSpec, scope: Node) -> Any:
        if spec.schema_:
            matches = self.marked_up_as(spec, spec.schema_, scope)
        elif spec.url:
            found = re.search(spec.url, unquote(self.document.address or ""))
            matches = [Match(scope, found[found.re.groups] or "", shown=False)] if found else []
        else:
            place = self.document.root if spec.whole_page else scope
            matches = select(spec.selector or "", place)
            if not spec.each and is_data(matches[0].node if matches else place):
                return self._from_data(spec, matches, place)
        if not matches:
            return self._absent(name, spec, scope, unmatched(_sought(spec)))
        if spec.each:
            return self._nested(name, spec, [match.node for match in matches])
        if spec.many:
            self._account_for(name, spec, matches, scope)
            return [value for match in matches for value in self.converter.all(match, spec)]
        matches = furniture.own(matches, scope)
        if len(matches) > 1 and not (spec.schema_ or spec.table):
            matches = self._without_copies(matches, spec)
        if len(matches) > 1 and not (spec.schema_ and self._agree(matches, spec)):
            raise _several(_sought(spec), [match.text for match in matches])
        if spec.table:
            return self._table(name, spec, matches[0].node, scope)
        self._account_for(name, spec, matches, scope)
        return self.converter.one(matches[0], spec)

    def _from_data(self, spec: FieldSpec, matches: list[Match], scope: Node) -> Any:
        """Data has nothing hidden or unread in it, and an empty value is no value."""
        if spec.many:
            found = [v for m in matches if m.value != "" for v in self.converter.all(m, spec)]
            return found or (None if spec.optional else [])
        match = _one_value(matches, spec.selector or "")
        if match is None and matches and "" in spec.wordings:
            return spec.wordings[""]
        if match is None and not (matches and spec.min_length == 0):
            if spec.optional:
                return None
            template = N_("{place} is empty." if matches else "{place} is missing.")
            raise changed("missing", Message(template, place=_sought(spec)))
        if spec.kind == "money":
            return self._price(spec, match or matches[0], scope)
        return self.converter.one(match or matches[0], spec)

    def _price(self, spec: FieldSpec, match: Match, scope: Node) -> Any:
        def neighbour(place: str) -> Match | None:
            return _one_value(select(spec.beside(place), scope), place)

        if spec.label:
            self._check_label(spec, match, "", scope)
        currency = self.definition.currency_of(spec)
        price = self.converter.one(amount(match, spec, neighbour, currency), spec)
        locale = self.definition.locale_of(spec) or values.MACHINE
        if (reduced := sale_price(spec, neighbour, self.document.page.time, locale)) is None:
            return price
        sale = self.converter.one(amount(reduced, spec, neighbour, currency), spec)
        if isinstance(sale, Decimal) and isinstance(price, Decimal) and sale > price > 0:
            template = N_("The sale price, {sale}, is above the price, {price}.")
            raise implausible("sale_price", Message(template, sale=sale, price=price))
        return sale

    def _without_copies(self, matches: list[Match], spec: Value) -> list[Match]:
        """Pages repeat a value for each size of screen, and keep a former price beside it."""
        unwanted = {"hidden"} if not spec.hidden else set()
        unwanted |= {"struck"} if not spec.struck else set()
        shown = [m for m in matches if not unwanted & self.document.state(m.node)]
        is_price = spec.kind == "money" and not spec.struck
        former = self._former_prices(shown) if is_price else []
        shown = [match for match in shown if match not in former]
        if len({match.text for match in shown}) != 1:
            return matches
        box = set(islice(lineage(shown[0].node), 3))
        for match in (match for match in matches if match not in former):
            if match.text != shown[0].text and not any(n in box for n in lineage(match.node)):
                return matches
        self.read.update(match.node.mem_id for match in shown if match.value is None)
        return shown[:1]

    def _former_prices(self, matches: list[Match]) -> list[Match]:
        """Those that a label or a class calls so, if the others are their box's one price."""
        if len({match.text for match in matches}) < 2:
            return []
        box = reduce(common_holder, (match.node for match in matches))
        if len(box.text(strip=True)) > _LONGEST_PRICE_BOX:
            return []
        amounts = VisibleText(self.document, box).amounts
        former = [a for a in amounts if price_words.is_named_former(a.before, a.names)]
        current = [amount for amount in amounts if amount.kind == "current"]
        dropped = [one for one in matches if any(holds(one.node, a.node) for a in former)]
        kept = [match for match in matches if match not in dropped]
        is_sure = all(any(holds(match.node, a.node) for a in current) for match in kept)
        return dropped if is_sure and len({amount.value for amount in current}) == 1 else []

    def _agree(self, matches: list[Match], spec: Value) -> bool:
        """JSON-LD and microdata may spell one value in two ways."""
        return len({self.converter.one(match, spec) for match in matches}) == 1

    def _absent(self, name: str, spec: FieldSpec, scope: Node, why: Refusal) -> list[Any] | None:
        if not (spec.optional or (spec.min_items == 0 and not spec.table)):
            raise why
        is_labelled = spec.row or "::labelled(" in (spec.css or "")
        if not (is_labelled or spec.url or spec.is_in_markup):
            self.absent.append((name, spec, scope))
        return None if spec.optional else []

    def _account_for(self, name: str, spec: FieldSpec, matches: list[Match], scope: Node) -> None:
        for match in matches:
            node = match.node
            if match.value is None or match.parts:
                self.read.update(part.mem_id for part in match.parts or [node])
            elif match.shown:
                self.read.update(n.mem_id for n in node.iter(include_text=True) if n.is_text_node)
            if spec.kind == "money" and match.shown and not match.parts:
                self.prices.append((name, spec, node))
            if spec.tax or spec.unit:
                label = beside(match.text, text_of(node.parent or node))
                self._check_label(spec, match, label, scope)

    def _check_label(self, spec: Value, match: Match, around: str, scope: Node) -> None:
        if plain(match.text) in spec.wordings or not match.text:
            return
        candidates = [match.text, around]
        if isinstance(spec, FieldSpec) and spec.label:
            labels = select(spec.label, self.document.root if spec.whole_page else scope)
            if len(labels) != 1:
                template = N_("The label {label} matches {count} times.")
                raise changed("count", Message(template, label=spec.label, count=len(labels)))
            self.read.add(labels[0].node.mem_id)
            candidates = [match.text, labels[0].text]
        check_label(spec, candidates)

    def _nested(self, name: str, spec: FieldSpec, rows: list[Node]) -> list[dict[str, Any]]:
        check_no_row_is_missed(rows, spec.fields)
        return _distinct([self._record(spec.fields, row, f"{name}.") for row in rows], spec)

    def _table(self, name: str, spec: FieldSpec, holder: Node, scope: Node) -> Any:
        self.tables.setdefault(holder.mem_id, (name, holder))
        if spec.columns:
            return self._columns(name, spec, tables.grid(holder), scope)
        pairs = self._labelled(holder)
        if not spec.row:
            return {
                values.text(pair.label).strip(": "): self._pair(pair, spec, scope)
                for label, pair in pairs.items()
                if label not in self.layout.ignored
            }
        if plain(spec.row) not in pairs:
            labels = quoted(", ".join(values.text(pair.label) for pair in pairs.values()))
            message = Message("No row is labelled {row!r}: {labels}.", row=spec.row, labels=labels)
            return self._absent(name, spec, scope, changed("missing", message))
        return self._pair(pairs[plain(spec.row)], spec, scope)

    def _labelled(self, holder: Node) -> dict[str, tables.LabelledCell]:
        if holder.mem_id not in self._pairs:
            pairs = self._pairs[holder.mem_id] = tables.pairs(holder)
            for label in self.layout.ignored & pairs.keys():
                self.read.update(node.mem_id for node in pairs[label].nodes)
        return self._pairs[holder.mem_id]

    def _pair(self, pair: tables.LabelledCell, spec: Value, scope: Node) -> Any:
        self.read.update(node.mem_id for node in pair.nodes)
        if spec.tax or spec.unit:
            self._check_label(spec, pair.value, pair.label, scope)
        return self.converter.one(pair.value, spec)

    def _columns(self, name: str, spec: FieldSpec, grid: tables.Grid, scope: Node) -> list[Any]:
        self.read.update(node.mem_id for node in grid.nodes)
        positions = tables.positions(grid, spec, self.layout.ignored)
        rows: list[dict[str, Any]] = [{} for _ in grid.rows]
        for header, column in spec.columns.items():
            part, position = column.name or name_for(header), positions.get(plain(header))
            companions = self.definition.companions(part, column)
            for number, (row, cells) in enumerate(zip(rows, grid.rows, strict=True), 1):
                try:
                    cell = None if position is None else Match(cells[position])
                    if cell and (column.tax or column.unit):
                        self._check_label(column, cell, header, scope)
                    row[part] = cell and self.converter.one(cell, column)
                except Refusal as refusal:
                    self.refuse(refusal, f"{name}.{part}", Message("row {number}", number=number))
                row |= companions
        return _distinct(rows, spec)


def check_no_row_is_missed(rows: list[Node], fields: Mapping[str, FieldSpec]) -> None:
    """A neighbour that holds a row's fields is a row whose own markup has changed."""
    known = {row.mem_id for row in rows}
    required = [s.selector for s in fields.values() if s.selector and not s.optional]
    for parent in {row.parent for row in rows if row.parent}:
        for other in parent.iter():
            if other.mem_id not in known and other.tag == rows[0].tag:
                found = sum(bool(select(selector, other)) for selector in required)
                if 2 * found > len(required):
                    message = Message("{text} looks like a row too.", text=quoted(text_of(other)))
                    raise changed("missed_row", message)


def _distinct(rows: list[dict[str, Any]], spec: FieldSpec) -> list[dict[str, Any]]:
    whole = [repr(row) for row in rows if row.keys() >= spec.parts.keys()]
    if not spec.repeats and len(set(whole)) < len(whole):
        message = Message("Two rows are equal. If they may be, add repeats: true.")
        raise changed("repeated_row", message)
    return rows


def _one_value(matches: list[Match], place: str) -> Match | None:
    if len(matches) == 1:
        return matches[0] if matches[0].value is None or matches[0].value.strip() else None
    distinct = {match.text: match for match in matches if match.text or match.value is None}
    if len(distinct) > 1:
        raise _several(place, list(distinct))
    return next(iter(distinct.values()), None)


def _several(place: str, texts: list[str]) -> Refusal:
    some = ", ".join(map(quoted, texts[:3]))
    template = N_("{place} matches {count} times: {texts}.")
    return changed("count", Message(template, place=place, count=len(texts), texts=some))


def _sought(spec: FieldSpec) -> str:
    if spec.url:
        return Message("{pattern} in the page's address", pattern=spec.url)
    if spec.column:
        return Message("The cell under {column!r}", column=spec.column)
    return spec.json_ or spec.selector or Message("the markup's {path}", path=spec.schema_)
