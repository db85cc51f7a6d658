"""A catalogue's records in a spreadsheet: amounts are numbers, and nested rows have a sheet."""

import re
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from ekwscraper.reading.catalogue.definition import CatalogueDefinition
from ekwscraper.reading.catalogue.fields import FieldSpec, Value
from ekwscraper.reading.outcome import Fields
from ekwscraper.reading.view import Headers, Row, View

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:E-\d+)?")


class CatalogueView(View):
    def __init__(self, definition: CatalogueDefinition) -> None:
        self.definition = definition

    def headers(self) -> Headers:
        fields = self.definition.page.fields
        nested = {
            name: [*self.definition.key, *(f"{name}.{part}" for part in spec.parts)]
            for name, spec in fields.items()
            if spec.shape == "rows"
        }
        return {"records": [name for name, spec in fields.items() if spec.shape == "one"]} | nested

    def sheets(self, record: Fields, now: datetime) -> dict[str, list[Row]]:
        fields = self.definition.page.fields
        typed = _with_numbers(record, fields)
        sheets = super().sheets(typed, now)
        key = {name: typed.get(name) for name in self.definition.key}
        for name in (name for name, spec in fields.items() if spec.shape == "rows"):
            # A record read with an earlier definition may hold anything under this name.
            rows = typed[name] if isinstance(typed.get(name), list) else []
            flat = (View().sheets(key | {name: row}, now)["records"][0] for row in rows)
            sheets.setdefault(name, list(flat))
        return sheets


def _with_numbers(record: Fields, fields: Mapping[str, Value]) -> Fields:
    return {n: _number(value, fields[n]) if n in fields else value for n, value in record.items()}


def _number(value: Any, spec: Value) -> Any:
    if isinstance(value, list):
        return [_number(inner, spec) for inner in value]
    if isinstance(value, dict):
        if isinstance(spec, FieldSpec) and spec.parts:
            return _with_numbers(value, spec.parts)
        return {label: _number(inner, spec) for label, inner in value.items()}
    is_number = spec.kind in ("money", "decimal") and _NUMBER.fullmatch(str(value))
    return Decimal(value) if is_number else value
