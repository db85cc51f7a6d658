"""Finds a source by name. Every file in `selectors/` is one; nothing is registered."""

import inspect
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel

from ekwscraper.config import config_files
from ekwscraper.errors import UserError
from ekwscraper.reading.definition import Definition
from ekwscraper.reading.source import Source
from ekwscraper.reading.yaml_file import parse_yaml

CATALOGUE_READER = "ekwscraper.reading.catalogue:Catalogue"

AnySource = Source[Definition]


class _Head(BaseModel):
    reader: str = CATALOGUE_READER


def source_names() -> list[str]:
    return sorted(config_files("selectors"))


def definition_file(name: str) -> Traversable:
    known = config_files("selectors")
    if name not in known:
        guess = _guess(name, known)
        raise UserError(f"There is no source {name!r}.{guess} Sources: {', '.join(known)}.")
    return known[name]


def load_source(name: str) -> AnySource:
    file = definition_file(name)
    return build_source(name, file.read_bytes(), str(file))


def build_source(name: str, content: bytes, origin: str) -> AnySource:
    reader: type[AnySource] = import_class(
        parse_yaml(content, origin, _Head).reader, origin, Source
    )
    definition = parse_yaml(content, origin, reader.definition_model)
    # Of the parsed definition, so that a comment or a line ending is no new parser.
    version = sha256(_code_digest(reader) + definition.model_dump_json().encode())
    source = reader(name, definition, version.hexdigest()[:12])
    _check_watch(source, origin)
    return source


def _check_watch(source: AnySource, origin: str) -> None:
    """A misspelt name would be a notice that never comes."""
    definition = source.definition
    if not definition.watch or (own := source.field_names) is None:
        return
    known = [*own, *(definition.assist.fields if definition.assist else ())]
    for name in definition.watch:
        if name not in known:
            raise UserError(
                f"{origin}: watch names {name!r}, which is no top-level field."
                f"{_guess(name, known)} Fields: {', '.join(known)}."
            )


def _guess(name: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {n}?" for n in get_close_matches(name, known, n=1))


def import_class(path: str, origin: str, base: type = object) -> Any:
    try:
        found = resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"{origin}: cannot import {path}: {error}") from None
    if not (isinstance(found, type) and issubclass(found, base)) or inspect.isabstract(found):
        raise UserError(f"{origin}: {path} is not a class of the right kind. Write MODULE:CLASS.")
    return found


@cache
def _code_digest(reader: type) -> bytes:
    return sha256(reader_code(reader)).digest()


def reader_code(reader: type) -> bytes:
    """The code that all readers share, and this reader's own."""
    if reader.__module__.startswith("ekwscraper.sources."):
        own = _python_code(files("ekwscraper.sources"))  # They use parts of one another.
    elif reader.__module__.startswith("ekwscraper.reading."):
        own = b""
    else:
        own = inspect.getsource(inspect.getmodule(reader) or reader).encode()
    return _python_code(files("ekwscraper.reading")) + own


def _python_code(place: Traversable) -> bytes:
    if place.is_dir():
        return b"".join(map(_python_code, sorted(place.iterdir(), key=lambda file: file.name)))
    return place.read_bytes().replace(b"\r\n", b"\n") if place.name.endswith(".py") else b""
