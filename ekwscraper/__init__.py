"""Registers, notices and catalogues as data that is never silently wrong."""

__version__ = "0.1.0"
