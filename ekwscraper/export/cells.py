"""Keeps a source's text from being run by a spreadsheet."""

import re
from typing import TypeVar

T = TypeVar("T")

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def defused(value: T) -> T | str:
    """CSV has no way to say "text", so text that could be a formula gets an apostrophe."""
    if isinstance(value, str) and FORMULA.match(value) and not PLAIN_NUMBER.fullmatch(value):
        return "'" + value
    return value
