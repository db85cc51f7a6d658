"""Commands for the quarantine."""

from typing import Annotated

import typer

from ekwscraper.cli.report import print_problem
from ekwscraper.cli.runs import AnySourceName
from ekwscraper.cli.terminal import stdout, table
from ekwscraper.errors import UserError
from ekwscraper.store import open_store

commands = typer.Typer()
quarantine = typer.Typer(no_args_is_help=True, help="Pages that broke a contract.")
commands.add_typer(quarantine, name="quarantine")


@quarantine.command("list")
def list_(source: AnySourceName = None) -> None:
    """The entries that wait."""
    with open_store() as store:
        rows = [
            (entry.id, name, entry.visit.subject, entry.visit.violations[0].cause)
            for name in ([source] if source else store.sources())
            for entry in store.quarantine(name).values()
            if entry.is_open
        ]
    headers = ("Entry", "Source", "Subject", "Cause")
    stdout().print(table(headers, rows) if rows else "The quarantine is empty.")


@quarantine.command()
def show(id: Annotated[str, typer.Argument(metavar="ENTRY")]) -> None:
    """One entry with its failed checks."""
    with open_store() as store:
        for name in store.sources():
            for entry in store.quarantine(name).values():
                if id in (entry.id, entry.visit.subject):
                    print_problem(stdout(), entry.visit)
                    return
    raise UserError(f"There is no entry {id}. See: ekwscraper quarantine list")
