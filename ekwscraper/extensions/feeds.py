"""A CSV feed that is safe to open in a spreadsheet."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import to_json
from scrapy import Field
from scrapy.exporters import CsvItemExporter

from ekwscraper.export.cells import defused


class TextSafeCsvExporter(CsvItemExporter):
    def serialize_field(self, field: Mapping[str, Any] | Field, name: str, value: Any) -> Any:
        return defused(to_json(value).decode() if isinstance(value, dict | list) else value)
