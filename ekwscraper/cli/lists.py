"""Commands of the analyst's desk."""

import os
import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from platformdirs import user_desktop_path

from ekwscraper.cli.arguments import Arguments, ListOutput, parse_arguments
from ekwscraper.cli.terminal import plain, say, stdout, table
from ekwscraper.errors import UserError
from ekwscraper.store import Store, open_store

if TYPE_CHECKING:
    from ekwscraper.desk.listing import Listing

commands = typer.Typer()

STYLES = {"ok": "green", "warn": "yellow", "bad": "red"}


@commands.command("list")
def list_(
    name: Annotated[
        str, typer.Argument(metavar="LIST", help="A file of numbers, or a list at the desk.")
    ],
    arguments: Arguments = None,
    output: ListOutput = None,
) -> None:
    """Where each listed land register stands. Takes -a regon=, krs=, days= and language=."""
    from ekwscraper.desk.listing import Listing
    from ekwscraper.desk.lists import saved_lists

    options = parse_arguments(arguments)
    with open_store() as store:
        saved = next((s for s in saved_lists(store).values() if name in (s.name, s.id)), None)
        listing = (Listing(saved) if saved else Listing.of_file(name)).taking(options, output)
        if options:
            raise UserError(f"A list has no argument {min(options)!r}.")
        is_whole = print_list(store, listing)
    raise typer.Exit(0 if is_whole else 3)


def print_list(store: Store, listing: "Listing", imported: Collection[str] = ()) -> bool:
    """Returns whether every register is accounted for. Old pages that were just imported are."""
    from ekwscraper.desk import findings
    from ekwscraper.desk.rows import assess, by_attention
    from ekwscraper.desk.states import State
    from ekwscraper.desk.workbook import export_list

    console, t, listed = stdout(), listing.words, listing.listed
    rows, lines = assess(store, listed, listed.numbers), []
    for row in by_attention(rows):
        said = [*findings.cautions(t, row), *findings.changes(t, row), *findings.flags(t, row)]
        state = plain(t(row.state), STYLES.get(findings.STATE_TONES[row.state], ""))
        as_of = t.time(row.record["as_of"]) if row.record and row.record["as_of"] else ""
        verdict = findings.verdict(t, row)
        lender = [verdict.text if verdict else ""] if listed.lender else []
        lines.append([row.number, state, as_of, *lender, "\n".join(line.text for line in said)])
    lender = [t("Lender's mortgage")] if listed.lender else []
    console.line()
    console.print(
        table([t("Register"), t("State"), t("As of"), *lender, t("Needs attention")], lines)
    )
    counts = Counter(row.state for row in rows.values())
    say(console, "\n" + ", ".join(f"{t(s)}: {counts[s]}" for s in State if counts[s]), "bold")
    if unlisted := len(set(imported) - rows.keys()):
        say(console, t("Imported, but not on the list: {count}", count=unlisted), "yellow")
    if listing.output:
        export_list(listing.output, t, listed, rows)
        say(console, t("Written to {path}", path=listing.output))
    return all(
        row.state in (State.CURRENT, State.NOT_FOUND)
        or (row.state is State.OUTDATED and number in imported)
        for number, row in rows.items()
    )


@commands.command()
def shortcut(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="By default, the desktop.")
    ] = None,
) -> None:
    """Write a file that starts the server and opens the analyst's desk with a double click."""
    from ekwscraper.desk.shortcut import shortcut

    kept = {name: os.environ.get(name) for name in ("EKWSCRAPER_HOME", "EKWSCRAPER_CONFIG")}
    variables = {name: str(Path(v).expanduser().absolute()) for name, v in kept.items() if v}
    command = [sys.executable, "-m", "ekwscraper", "serve", "--open"]
    name, text = shortcut(sys.platform, command, variables)
    path = (folder or user_desktop_path()) / name
    try:
        path.write_bytes(text.encode())
        path.chmod(0o755)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Name another folder.") from None
    say(console := stdout(), f"Double-click {path} to open the desk.")
    if os.environ.get("EKWSCRAPER_STORE"):
        say(
            console, "EKWSCRAPER_STORE is not written into it: set that for your account.", "yellow"
        )
