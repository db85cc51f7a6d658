"""Commands that show what is published."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ekwscraper.cli.collect import SourceName
from ekwscraper.cli.report import print_problem, print_record
from ekwscraper.cli.terminal import stdout
from ekwscraper.errors import UserError
from ekwscraper.export.files import export_file, record_sheets, write_jsonl
from ekwscraper.registry import definition_file, load_source
from ekwscraper.store import open_store
from ekwscraper.store.rows import now

commands = typer.Typer()


@commands.command()
def show(source: SourceName, key: Annotated[str, typer.Argument(metavar="KEY")]) -> None:
    """One record, for a person to read."""
    reader, console = load_source(source), stdout()
    key = reader.parse_key(key)
    with open_store() as store:
        entry = store.records(source).get(key)
        held = store.quarantine(source).get(entry.subject if entry else key)
        if entry:
            print_record(console, reader, entry)
            console.line()
        if held and held.is_open:
            print_problem(console, held.visit)
        if entry is None:
            absence = store.absences(source).get(key)
            why = f" The source did not find it on {absence.time:%Y-%m-%d}." if absence else ""
            raise UserError(f"{source} has no published record {key}.{why}")


@commands.command()
def export(
    source: SourceName,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="A .jsonl, .csv or .xlsx file.")
    ] = None,
) -> None:
    """Published records, as JSON Lines on standard output or to a file."""
    with open_store() as store:
        if source not in store.sources():
            definition_file(source)
        records = (entry.exported() for entry in store.records(source).all())
        if output is None:
            write_jsonl(records, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        else:
            # JSON Lines needs no definition, so it works while one is broken.
            view = load_source(source).view if output.suffix.lower() != ".jsonl" else None
            time = now()
            export_file(output, records, lambda r: record_sheets(view, r, time) if view else {})
