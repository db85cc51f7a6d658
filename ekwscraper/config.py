"""Where the data lives, and which definitions and compliance records apply."""

import os
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path

Folder = Literal["selectors", "compliance"]


def home() -> Path:
    named = os.environ.get("EKWSCRAPER_HOME")
    return Path(named).expanduser() if named else user_data_path("ekwscraper", appauthor=False)


def config_folder() -> Path:
    named = os.environ.get("EKWSCRAPER_CONFIG")
    return Path(named).expanduser() if named else home()


def bundled_files(folder: Folder) -> dict[str, Traversable]:
    installed = files("ekwscraper") / "bundled" / folder
    # An editable install does not see the folders that setuptools maps into the package.
    return _by_name(installed if installed.is_dir() else Path(__file__).parent.parent / folder)


def config_files(folder: Folder) -> dict[str, Traversable]:
    """Each source's file by name; the operator's own replace the bundled ones."""
    return bundled_files(folder) | _by_name(config_folder() / folder)


def _by_name(folder: Traversable) -> dict[str, Traversable]:
    found = sorted(folder.iterdir(), key=lambda file: file.name) if folder.is_dir() else []
    return {
        file.name.rpartition(".")[0]: file
        for file in found
        if file.name.endswith((".yaml", ".yml")) and not file.name.startswith(".")
    }
