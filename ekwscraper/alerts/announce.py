"""Sends what a run has to tell."""

import logging

from ekwscraper.alerts import sentry
from ekwscraper.alerts.channels import Errand, configured, run_errands
from ekwscraper.alerts.journal import Journal
from ekwscraper.alerts.violations import violation_events
from ekwscraper.errors import StoreError
from ekwscraper.runs.open_run import OpenRun

logger = logging.getLogger(__name__)


def announce(opened: OpenRun) -> None:
    """Call it when a run has ended, under its lease: that keeps other processes from repeating."""
    try:
        _announce(opened)
    except StoreError as error:
        if configured():
            logger.warning("No alert could be sent. %s", error)
    except Exception as error:
        logger.warning("No alert could be sent, because of a bug: %s.", type(error).__name__)
        sentry.report_crash(error, opened.source.name)


def _announce(opened: OpenRun) -> None:
    channels, journal = configured(), Journal.of(opened.store, opened.source.name)
    # A shell without the variables still notes a promotion, for the next scheduled run to send.
    journal.outboxes = {name: [] for name in channels} | journal.outboxes
    if journal.outboxes:
        opened.lease.change()  # A writer that was replaced leaves the telling to its successor.
        journal.note(opened)
        journal.save(opened.store, opened.source.name)
    errands = [Errand(name, send, journal.outboxes[name]) for name, send in channels.items()]
    events = violation_events(opened) if sentry.is_configured() else []
    run_errands([*errands, sentry.errand(events)])
    if any(errand.sent for errand in errands):
        journal.outboxes |= {errand.channel: errand.left for errand in errands}
        journal.save(opened.store, opened.source.name)
