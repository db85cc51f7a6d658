"""The `ekwscraper` command."""

import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from ekwscraper import __version__
from ekwscraper.alerts import report_crash
from ekwscraper.cli.terminal import print_error
from ekwscraper.errors import UserError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help=f"ekwscraper {__version__}: registers, notices and catalogues as data you can trust.",
        no_args_is_help=True,
        add_completion=False,
        # Its tracebacks would print local variables, and with them pages.
        pretty_exceptions_enable=False,
    )
    for module in iter_modules(__path__):
        found = import_module(f"{__name__}.{module.name}")
        if hasattr(found, "commands"):
            app.add_typer(found.commands)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected output on Windows would otherwise use a code page without these letters.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        build_app()(prog_name="ekwscraper")
    except UserError as error:
        print_error(error)
        sys.exit(error.exit_code)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        report_crash(error)
        raise
