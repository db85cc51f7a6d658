"""A response or a saved file, exactly as it arrived."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from typing import Any

from w3lib.encoding import html_to_unicode


@dataclass(frozen=True)
class RawPage:
    url: str
    """Where it came from. A saved file that does not say has its own `file:` URL."""
    body: bytes = field(repr=False)
    time: datetime
    """When it was fetched. For a saved file this is only when the file was written."""
    encoding: str = "utf-8"
    role: str | None = None
    """What the crawler asked for, in the source's words. A saved file has none."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """With names in lower case."""
    file: str | None = None
    """The path that a saved page was imported from."""
    memo: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    """Lets a reader parse the page once for all its questions."""

    @cached_property
    def id(self) -> str:
        return sha256(self.body).hexdigest()

    @cached_property
    def text(self) -> str:
        return html_to_unicode(f"charset={self.encoding}", self.body)[1]


def declared_encoding(content_type: str | None, body: bytes) -> str:
    """What the byte order mark, the header or the page declares; else UTF-8."""
    return html_to_unicode(content_type, body)[0]
