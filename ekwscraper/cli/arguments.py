"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from ekwscraper.errors import UserError

AnySourceName = Annotated[str | None, typer.Argument(metavar="[SOURCE]", show_default=False)]
SourceName = Annotated[str, typer.Argument(metavar="SOURCE", show_default=False)]
Arguments = Annotated[
    list[str] | None, typer.Option("-a", metavar="NAME=VALUE", help="An argument of the source.")
]
ListOutput = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write the list's rows to .xlsx, .csv or .jsonl."),
]


def parse_arguments(arguments: list[str] | None) -> dict[str, str]:
    parsed: dict[str, str] = {}
    for argument in arguments or ():
        name, equals, value = argument.partition("=")
        if not equals or not name:
            raise UserError(f"-a takes NAME=VALUE, not {argument!r}.")
        if name in parsed:
            raise UserError(f"-a {name} is given twice. Give it once.")
        parsed[name] = value
    return parsed
