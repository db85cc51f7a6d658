"""Printing for a person. Whatever comes from a source is shown as text, never obeyed."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from ekwscraper.errors import UserError

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def stdout() -> Console:
    return _console(stderr=False)


def stderr() -> Console:
    return _console(stderr=True)


def _console(stderr: bool) -> Console:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    return console


def plain(text: object, style: str = "") -> Text:
    return Text(CONTROL.sub("\ufffd", str(text)), style)


def say(console: Console, text: object, style: str = "") -> None:
    """A line that is never wrapped, so that a path or a command in it can be copied."""
    console.print(plain(text, style), soft_wrap=True)


def table(headers: Iterable[str], rows: Iterable[Iterable[object]]) -> Table:
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, header in enumerate(headers):
        result.add_column(plain(header), overflow="fold", no_wrap=place == 0)
    for row in rows:
        result.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return result


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def print_error(error: UserError) -> None:
    say(stderr(), " ".join([str(error), *getattr(error, "__notes__", ())]), "red")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    console = stderr()
    bar = Progress(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    )
    with bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
