from rich.console import Console

from ekwscraper.cli.report import print_report
from ekwscraper.registry import load_source
from ekwscraper.sandbox.viewer import clean


def test_an_import_says_which_pages_were_too_old_to_use(sqlite, bring):
    register, console = clean(1, "flat"), Console(record=True, width=120)
    runs = [bring(sqlite, register, days_ago=days) for days in (5, 9, 1)]
    assert [run.counts.get("older_pages") for run in runs] == [None, 5, None]
    print_report(console, sqlite, load_source("ekw"), runs[1])
    assert "Not used: 5 pages older than the published ones." in console.export_text()
