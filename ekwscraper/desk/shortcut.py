"""A file that starts the desk with a double click."""

import shlex
from collections.abc import Mapping, Sequence
from subprocess import list2cmdline


def shortcut(
    platform: str, command: Sequence[str], variables: Mapping[str, str]
) -> tuple[str, str]:
    """Its name and its text. Its window is the server: closing that stops the program."""
    if platform == "win32":
        # A batch file is read in the console's code page, in which a Polish path would not match.
        lines = ["@echo off", "chcp 65001 >nul", *(f'set "{n}={v}"' for n, v in variables.items())]
        lines.append(f'start "ekwscraper" /min "{command[0]}" {list2cmdline(command[1:])}')
        return "ekwscraper.cmd", "".join(f"{line.replace('%', '%%')}\r\n" for line in lines)
    words = ["env", *(f"{name}={value}" for name, value in variables.items()), *command]
    name = "ekwscraper.command" if platform == "darwin" else "ekwscraper.sh"
    return name, f"#!/bin/sh\nexec {shlex.join(words)}\n"
