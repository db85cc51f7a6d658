"""Commands for the pages that are checked before each crawl."""

import re
from collections.abc import Iterable
from typing import Annotated

import typer

from ekwscraper.cli.arguments import SourceName
from ekwscraper.cli.terminal import say, stdout, table
from ekwscraper.errors import UserError
from ekwscraper.registry import load_source
from ekwscraper.runs.canaries import FAILURES_ALLOWED, Canary, canaries, pin
from ekwscraper.store import open_store

commands = typer.Typer()
canary = typer.Typer(no_args_is_help=True, help="Pinned records that each crawl reads first.")
commands.add_typer(canary, name="canary")

_TOLERANCE = re.compile(r"\s*([^=]+?)\s*=\s*(?:0|(\d+(?:[.,]\d+)?)\s*%)\s*")


@canary.command()
def add(
    source: SourceName,
    keys: Annotated[list[str] | None, typer.Argument(metavar="[KEY]...")] = None,
    count: Annotated[int, typer.Option(min=1, help="How many to have, without keys.")] = 5,
    tolerance: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=N%", help="How far a field may move.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="A field that may change freely.")
    ] = None,
) -> None:
    """Pin published records with today's values. Without keys, renew and top up the set."""
    reader = load_source(source)
    wanted = [reader.parse_key(key) for key in keys or ()]
    tolerances = dict(map(_parse_tolerance, tolerance or ()))
    with open_store() as store:
        _print(pin(store, reader, wanted, count, tolerances, ignore or ()))
        if len(canaries(store, source).keys()) <= FAILURES_ALLOWED:
            say(stdout(), "One canary only warns. It takes two failures to stop a crawl.")


@canary.command("list")
def list_(source: SourceName) -> None:
    """The canaries, and how each fared in the last crawl."""
    load_source(source)
    with open_store() as store:
        pinned = list(canaries(store, source).values())
    if not pinned:
        say(stdout(), f"{source} has no canaries. To pin some: ekwscraper canary add {source}")
        return
    _print(pinned)
    for failed in pinned:
        if failed.violation:
            say(stdout(), f"{failed.key}: {failed.violation.message}")
    if any(each.is_old or each.outcome not in (None, "passed") for each in pinned):
        say(stdout(), f"To renew them from what is published: ekwscraper canary add {source}")
        say(stdout(), f"To drop one whose change is real: ekwscraper canary remove {source} KEY")


@canary.command()
def remove(
    source: SourceName, keys: Annotated[list[str], typer.Argument(metavar="KEY...")]
) -> None:
    """Unpin records."""
    wanted = {load_source(source).parse_key(key) for key in keys}
    with open_store() as store, store.writing(source):
        pinned = canaries(store, source)
        if unknown := sorted(wanted - set(pinned.keys())):
            raise UserError(f"{unknown[0]} is no canary. See: ekwscraper canary list {source}")
        pinned.delete(wanted)
    say(stdout(), f"Unpinned {', '.join(sorted(wanted))}.")


def _parse_tolerance(text: str) -> tuple[str, float]:
    if match := _TOLERANCE.fullmatch(text):
        return match[1], float((match[2] or "0").replace(",", ".")) / 100
    raise UserError(f"--tolerance takes a field and a percentage, as in price=20%, not {text!r}.")


def _print(pinned: Iterable[Canary]) -> None:
    rows = (
        (
            each.key,
            f"{each.pinned.astimezone():%Y-%m-%d}{' (old)' if each.is_old else ''}",
            each.outcome or "",
            ", ".join(
                f"{name} {each.expected[name]} ±{share * 100:g}%" if share else name
                for name, share in each.tolerances.items()
            ),
        )
        for each in pinned
    )
    stdout().print(table(("Key", "Pinned", "Last crawl", "Checks"), rows))
