"""Commands that bring pages in."""

import os
from pathlib import Path
from typing import Annotated

import typer

from ekwscraper import desk
from ekwscraper.cli.report import print_report
from ekwscraper.cli.terminal import progress_bar, stdout
from ekwscraper.errors import UserError
from ekwscraper.registry import load_source
from ekwscraper.runs.importing import import_files
from ekwscraper.store import open_store

commands = typer.Typer()

SourceName = Annotated[str, typer.Argument(metavar="SOURCE", show_default=False)]
Arguments = Annotated[
    list[str] | None, typer.Option("-a", metavar="NAME=VALUE", help="An argument of the source.")
]
ListOutput = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write the list's rows to .xlsx, .csv or .jsonl."),
]


@commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def crawl(context: typer.Context, source: SourceName, arguments: Arguments = None) -> None:
    """Crawl a source, audit the run and publish it. Takes the options of `scrapy crawl`."""
    os.environ["SCRAPY_SETTINGS_MODULE"] = "ekwscraper.settings"
    from scrapy.cmdline import execute  # Only a crawl pays for Scrapy.

    pairs = (f"-a{name}={value}" for name, value in parse_arguments(arguments).items())
    execute(["scrapy", "crawl", source, *pairs, *context.args])


@commands.command("import")
def import_(
    source: SourceName,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")],
    arguments: Arguments = None,
    output: ListOutput = None,
) -> None:
    """Read saved pages, audit the run and publish it.

    With -a numbers=FILE, land registers are then set beside that list, as by `ekwscraper list`.
    """
    reader, options, listing = load_source(source), parse_arguments(arguments), None
    if source == desk.SOURCE and "numbers" in options:
        from ekwscraper.desk.listing import Listing

        listing = Listing.of_file(options.pop("numbers")).taking(options, output)
    elif output:
        raise UserError(f"-o writes a list, and needs: import {desk.SOURCE} -a numbers=FILE")
    with open_store() as store:
        with progress_bar(f"Importing {source}") as progress:
            run = import_files(store, reader, paths, options, progress)
        if source == desk.SOURCE:
            from ekwscraper.desk.intake import after_import

            after_import(store)
        print_report(stdout(), store, reader, run)
        is_whole = True
        if listing:
            from ekwscraper.cli.lists import print_list

            imported = [key for visit in store.visits(run).values() for key in visit.keys]
            is_whole = print_list(store, listing, imported)
    raise typer.Exit(run.verdict.exit_code or (0 if is_whole else 3))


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
