"""Polish and English. The English text is the key in each area's `pl.yaml`."""

from datetime import datetime
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote, urlencode

from babel.dates import format_timedelta
from babel.numbers import format_decimal
from flask import Flask, Response, request

from ekwscraper.desk.words import polish_form, texts_in
from ekwscraper.store.rows import now

LANGUAGES = {"en": "English", "pl": "Polski"}
COOKIE, COOKIE_SECONDS = "ekwscraper_language", 365 * 86400


def language() -> str:
    for chosen in request.args.get("lang"), request.cookies.get(COOKIE):
        if chosen in LANGUAGES:
            return chosen
    asked = (tag[:2].lower() for tag, quality in request.accept_languages if quality)
    return next((code for code in asked if code in LANGUAGES), "en")


def _(text: str, /, **values: object) -> str:
    """The text in the reader's language, with its {names} filled in. Templates escape it."""
    translated: str = polish().get(text, text) if language() == "pl" else text
    return translated.format(**values) if values else translated


def _n(one: str, many: str, n: int, /, **values: object) -> str:
    """For a text with a count {n}. The catalogue lists three forms under `one`: 1, 2 and 5."""
    text = one if n == 1 else many
    if language() == "pl" and (forms := polish().get(one)):
        text = polish_form(forms, n)
    return text.format(n=number(n), **values)


def number(value: float | Decimal) -> str:
    return format_decimal(value, locale=language())


def when(time: datetime) -> str:
    pattern = "%d.%m.%Y %H:%M" if language() == "pl" else "%Y-%m-%d %H:%M"
    return time.astimezone().strftime(pattern)


def ago(time: datetime) -> str:
    return format_timedelta(time - now(), threshold=1.5, add_direction=True, locale=language())


@cache
def polish() -> dict[str, Any]:
    web, texts = files("ekwscraper.web"), dict[str, Any]()
    for file in (web / "pl.yaml", *(area / "pl.yaml" for area in web.iterdir() if area.is_dir())):
        if file.is_file():
            texts.update(texts_in(file))
    return texts


def install(app: Flask) -> None:
    app.jinja_env.globals.update(
        _=_, _n=_n, language=language, languages=LANGUAGES, here_with=here_with
    )
    app.jinja_env.filters.update(number=number, when=when, ago=ago)
    app.after_request(_remember)


def here_with(**arguments: object) -> str:
    """This page with other query arguments; None drops one."""
    path = quote("/" + request.path.lstrip("/")) if request.method == "GET" else "/"
    merged = request.args.to_dict() | arguments
    return f"{path}?{urlencode({name: v for name, v in merged.items() if v is not None})}"


def _remember(response: Response) -> Response:
    if (chosen := request.args.get("lang")) in LANGUAGES:
        response.set_cookie(COOKIE, chosen, COOKIE_SECONDS, httponly=True, samesite="Lax")
    return response
