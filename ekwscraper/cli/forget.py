"""The command that erases a record."""

import sys
from typing import Annotated

import typer

from ekwscraper.cli.collect import SourceName
from ekwscraper.cli.terminal import count, say, stdout
from ekwscraper.registry import load_source
from ekwscraper.runs import forget as erasure
from ekwscraper.store import open_store

commands = typer.Typer()

SHARED_SHOWN = 5


@commands.command()
def forget(
    source: SourceName,
    key: Annotated[str, typer.Argument(metavar="KEY")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Erase a record for good, with its history and its pages."""
    reader, console = load_source(source), stdout()
    key = reader.parse_key(key)
    if not yes and sys.stdin and sys.stdin.isatty():
        typer.confirm(f"Erase {key} from {source}? This cannot be undone.", abort=True)
    with open_store() as store:
        done = erasure.forget(store, reader, key)
    erased = f"{count(done.versions, 'version')} and {count(done.pages, 'page')}"
    say(console, f"{source}: {key} is erased, with {erased}.", "bold green")
    if done.shared:
        kept = f"  Kept: {count(len(done.shared), 'page')} that other records are read from too."
        say(console, f"{kept} They still name it:", "yellow")
        for id in done.shared[:SHARED_SHOWN]:
            say(console, f"    ekwscraper raw {id[:10]}")
        if len(done.shared) > SHARED_SHOWN:
            say(console, f"    … and {len(done.shared) - SHARED_SHOWN:,} more.")
    if done.pins:
        say(
            console,
            f"  These had pinned its pages, and lose them: {', '.join(done.pins)}",
            "yellow",
        )
    say(
        console,
        "  Exports, backups and saved files are untouched. A run that meets it adds it again.",
    )
