"""Any catalogue from one YAML file. docs/definitions.md describes the language."""

from ekwscraper.reading.catalogue.source import Catalogue

__all__ = ["Catalogue"]
