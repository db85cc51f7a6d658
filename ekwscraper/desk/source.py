"""The reader that the desk works with."""

from functools import lru_cache

from ekwscraper.desk import SOURCE
from ekwscraper.errors import UserError
from ekwscraper.registry import build_source, definition_file
from ekwscraper.sources.ekw.reader import Registers


def registers() -> Registers:
    """As its definition stands now, without parsing that again for each paste."""
    file = definition_file(SOURCE)
    return _built(file.read_bytes(), str(file))


@lru_cache(maxsize=1)
def _built(content: bytes, origin: str) -> Registers:
    source = build_source(SOURCE, content, origin)
    if not isinstance(source, Registers):
        raise UserError(f"{origin} names a reader that does not read land registers.")
    return source
