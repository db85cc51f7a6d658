"""Builds the egg for `scrapyd-deploy`. All else about the package is in pyproject.toml."""

import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from setuptools import Command, setup

ROOT = Path(__file__).resolve().parent

# Scrapyd puts the egg last on the path, where an installed ekwscraper would silently outrank it.
SETTINGS = """\
import os
import sys

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

from ekwscraper.settings import *
"""


class Egg(Command):
    """The code, with the definitions and compliance records that apply on this machine."""

    user_options = [("dist-dir=", "d", "where to put the egg")]  # noqa: RUF012

    def initialize_options(self) -> None:
        self.dist_dir = "dist"

    def finalize_options(self) -> None:
        Path(self.dist_dir).mkdir(parents=True, exist_ok=True)

    def run(self) -> None:
        sys.path.insert(0, str(ROOT))
        from ekwscraper import __version__
        from ekwscraper.config import config_files
        from ekwscraper.politeness.compliance import load_record
        from ekwscraper.registry import load_source, source_names

        for name in source_names():  # A mistake stops the deployment, and not tonight's job.
            load_source(name)
            load_record(name)
        path = Path(self.dist_dir, f"ekwscraper-{__version__}.egg")
        with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as egg:
            for file in sorted((ROOT / "ekwscraper").rglob("*")):
                if file.is_file() and "__pycache__" not in file.parts:
                    egg.write(file, file.relative_to(ROOT))
            for folder in ("selectors", "compliance"):
                for found in config_files(folder).values():
                    egg.writestr(f"ekwscraper/bundled/{folder}/{found.name}", found.read_bytes())
            egg.writestr("ekwscraper_egg.py", SETTINGS)
            egg.writestr("EGG-INFO/entry_points.txt", "[scrapy]\nsettings = ekwscraper_egg\n")
            about = f"Metadata-Version: 1.0\nName: ekwscraper\nVersion: {__version__}\n"
            egg.writestr("EGG-INFO/PKG-INFO", about)


setup(cmdclass={"bdist_egg": Egg})
