"""The command that moves the store to another database."""

import os
from contextlib import closing
from typing import Annotated

import typer

from ekwscraper.cli.terminal import count, progress_bar, say, stdout
from ekwscraper.config import home
from ekwscraper.errors import UserError
from ekwscraper.store import MONGODB, Store, open_backend
from ekwscraper.store.transfer import transfer

commands = typer.Typer()


@commands.command()
def migrate(
    target: Annotated[
        str,
        typer.Argument(
            metavar="TARGET",
            help="The mongodb:// URI of an empty database, or `sqlite` for the data folder.",
            show_default=False,
        ),
    ],
) -> None:
    """Copy everything to MongoDB, or back, and verify the copy. The old store stays intact."""
    present, target = os.environ.get("EKWSCRAPER_STORE", "").strip(), target.strip()
    to_sqlite = target.lower() == "sqlite"
    if not (to_sqlite or target.startswith(MONGODB)):
        raise UserError("The target must be mongodb://HOST:PORT/DATABASE, or the word sqlite.")
    if to_sqlite and not present:
        raise UserError("The store is SQLite already. Set EKWSCRAPER_STORE to the MongoDB to copy.")
    # The variable may name the target already; the data is then still in the data folder.
    with (
        closing(open_backend("" if to_sqlite else target, "TARGET")) as new,
        Store(open_backend("" if present == target else present)) as old,
        progress_bar("Migrating") as progress,
    ):
        copied = transfer(old, new, progress)
    console = stdout()
    say(console, f"Copied and verified {count(copied.rows, 'row')}.", "bold green")
    for source, records in copied.records.items():
        say(console, f"  {source}: {count(records, 'published record')}")
    switch = f"unset EKWSCRAPER_STORE, with {home()} as the data folder"
    switch = switch if to_sqlite else "set EKWSCRAPER_STORE to this URI wherever ekwscraper runs"
    say(console, f"  The old store is intact. To use the copy, {switch}.")
