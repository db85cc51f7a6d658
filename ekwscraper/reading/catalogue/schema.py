"""Rewrite the editors' schema with `python -m ekwscraper.reading.catalogue.schema FILE`."""

import json
import sys
from pathlib import Path

from ekwscraper.reading.catalogue.definition import CatalogueDefinition


def json_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(schema | CatalogueDefinition.model_json_schema(), indent=1) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json_schema(), encoding="utf-8", newline="\n")
