"""Masks debtors' names in the text that a model is shown."""

import re

from ekwscraper.sources.ekw.privacy import OMITTED, redact

_NAME = r"[A-ZĆŁŃÓŚŹŻ][^\W\d]+(?:-[^\W\d]+)?"
_NAMED = re.compile(
    r"(?i:dłużni\w+|upadł\w+|należąc\w+\s+do|własnoś\w+|właściciel\w*|na\s+rzecz|przeciwko)"
    rf"(?:[\s:,-]+(?:[a-ząćęłńóśźż()]+\.?[\s:]+){{0,2}})((?:(?:{_NAME}|[A-ZŁŚŻ]\.)(?:\s*,\s*|\s+(?:i|oraz)\s+|\s+)?)+)"
)
_ENDING = 3
"""How many letters a grammatical case may change."""


def without_names(text: str) -> str:
    """Names after words such as "debtor", and the same names wherever else they stand."""
    names = {word for found in _NAMED.finditer(text) for word in re.findall(r"\w{3,}", found[1])}
    stems = {name[: max(len(name) - _ENDING, 3)].lower() for name in names}

    def masked(word: re.Match[str]) -> str:
        return OMITTED if word[0].lower().startswith(tuple(stems)) else word[0]

    return re.sub(rf"\b{_NAME}", masked, redact(text))
