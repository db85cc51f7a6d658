"""What a person reads about a run and about a record."""

from collections.abc import Iterator
from itertools import islice

from rich.console import Console
from rich.table import Table

from ekwscraper.audit.evidence import with_evidence
from ekwscraper.cli.terminal import LogConsole, count, plain, say, table, when
from ekwscraper.logs import masked
from ekwscraper.monitoring.holdings import holdings
from ekwscraper.monitoring.progress import RunProgress
from ekwscraper.registry import AnySource
from ekwscraper.store import Store
from ekwscraper.store.backend import batched
from ekwscraper.store.current import current
from ekwscraper.store.rows import PublishedRecord, Run, Status, Verdict, Visit, now

TABLE_ROWS, PROBLEMS = 100, 10
STYLES = {Verdict.PUBLISHED: "bold green", Verdict.PARTIAL: "bold yellow"}
COUNTS = {
    "new": "new",
    "changed": "changed",
    "unchanged": "unchanged",
    "skipped": "not asked for again",
    "older": "older than what is published, so not used",
    "held": "left with an unpublished run",
    "released": "released from quarantine by the new parser",
    "removed": "removed",
    "not_found": "not found",
    "quarantined": "quarantined",
    "rejected": "failing as a person has rejected before",
    "unfetched": "not usable",
    "disallowed": "not permitted",
    "pending": "listed but not reached",
    "stale": "now stale",
}


def print_report(
    console: Console, store: Store, source: AnySource, run: Run, in_full: bool = False
) -> None:
    """The run's records, its problems and, last so that it stays in view, its verdict."""
    problems: list[Visit] = []
    keys: list[str] = []
    for visit in store.visits(run).values():
        if visit.attempt == run.attempt:
            absent = source.lookup and visit.status is Status.NOT_FOUND
            if absent or visit.violations or visit.warnings:
                problems.append(visit)
            # Also those that failed: the reader should see what is left of them, and how old.
            keys += [visit.subject, *visit.keys] if source.lookup else visit.keys
    if isinstance(console, LogConsole) and any(masked(key) != key for key in keys):
        say(console, f"Registers are not named in a log. To see them: ekwscraper run {run.id}\n")
    elif run.is_published or source.lookup:
        _print_records(console, store, source, list(dict.fromkeys(keys)), in_full)
    problems.sort(key=lambda visit: not visit.violations or visit.status is Status.REJECTED)
    telling = problems if source.lookup else list(_without_repeated_notes(problems))
    shown = problems if in_full else telling[:PROBLEMS]
    for visit in shown:
        print_problem(console, visit)
    if len(problems) > len(shown):
        say(console, f"… and {len(problems) - len(shown):,} more: ekwscraper run {run.id}\n")
    _print_verdict(console, store, run, in_full)


def _without_repeated_notes(problems: list[Visit]) -> Iterator[Visit]:
    said: set[str] = set()
    for visit in problems:
        notes = {warning.message for warning in visit.warnings}
        if visit.violations or not notes <= said:
            yield visit
        said |= notes


def print_problem(console: Console, visit: Visit) -> None:
    words = {Status.UNFETCHED: "not usable", Status.DISALLOWED: "not permitted"}
    word = words.get(visit.status, visit.status.replace("_", " "))
    if visit.status is Status.NOT_FOUND:
        say(console, f"{visit.subject} not found: the source says that it does not exist.")
    alarm = "" if visit.status is Status.REJECTED else "red"
    for problems, label, style in (visit.violations, word, alarm), (visit.warnings, "note", ""):
        for where, message in dict.fromkeys((p.where, p.message) for p in problems):
            say(console, f"{visit.subject} {label}{f': {where}' if where else ''}", style)
            say(console, f"  {message}")
    console.line()


def print_record(console: Console, store: Store, source: AnySource, entry: PublishedRecord) -> None:
    say(console, f"{source.name} {entry.key}", "bold")
    if entry.stale_reason:
        say(console, f"STALE: {entry.stale_reason.reason}", "bold red")
    if entry.incomplete:
        say(console, f"INCOMPLETE: {', '.join(entry.incomplete)}", "bold yellow")
    if entry.drift:
        drift = f"DRIFT: its page has a new layout. See: ekwscraper drift {source.name}"
        say(console, drift, "yellow")
    for block in source.view.blocks(current(store.backend, source, entry), now()):
        print_lines(console, block.heading, block.lines)
    dated = " (the file's time; the page has no date)" if entry.undated else ""
    provenance = [
        ("Last verified", f"{entry.last_verified:%Y-%m-%d %H:%M %z}{dated}"),
        ("Read by", f"run {entry.run}, parser {entry.parser_version}"),
        ("Raw pages", " ".join(page.id[:10] for page in entry.pages)),
    ]
    print_lines(console, "Provenance", provenance)


def print_lines(console: Console, heading: str, lines: list[tuple[str, str]]) -> None:
    console.line()
    if heading:
        say(console, heading, "bold underline")
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", max_width=32, overflow="fold")
    grid.add_column(overflow="fold")
    for label, text in lines:
        grid.add_row(plain(label), plain(text))
    console.print(grid)


def _print_records(
    console: Console, store: Store, source: AnySource, keys: list[str], in_full: bool
) -> None:
    records, time = store.records(source.name), now()
    entries = (
        e for batch in batched(keys, 100) for _, e in sorted(records.get_many(batch).items())
    )
    shown = list(islice(entries, TABLE_ROWS))
    if not shown or source.view.summary(shown[0].exported(), time) is None:
        return
    shown += entries if in_full else []
    if len(shown) == 1:
        print_record(console, store, source, shown[0])
        console.line()
    rows = [
        source.view.summary(current(store.backend, source, entry), time) or {} for entry in shown
    ]
    console.print(table(rows[0], (row.values() for row in rows)))
    if next(entries, None):
        say(console, f"… and more. For all: ekwscraper export {source.name} -o {source.name}.xlsx")
    console.line()


def _print_verdict(console: Console, store: Store, run: Run, in_full: bool) -> None:
    if run.verdict is Verdict.RUNNING:
        _print_progress(console, store, run)
        return
    verdict = {Verdict.PARTIAL: "published in part"}.get(run.verdict, run.verdict.replace("_", " "))
    line = f"{run.source}: run {run.id} {verdict}{f' ({run.diagnosis})' if run.diagnosis else ''}."
    if run.replays:
        line += f" It replayed all pages of run {run.replays}."
    if run.attempt > 1:
        line += " It went on from where it had stopped."
    say(console, line, STYLES.get(run.verdict, "bold red"))
    if "files" in run.counts:
        ignored = run.counts.get("ignored_files")
        aside = f"; {ignored:,} more are browser assets or system files" if ignored else ""
        say(console, f"  {count(run.counts['files'], 'file')} read{aside}.")
    if counts := describe_counts(run):
        say(console, f"  {counts}.")
    print_holdings(console, store, run.source)
    if older := run.counts.get("older_pages"):
        say(console, f"  Not used: {count(older, 'page')} older than the published ones.", "yellow")
    for line in "\n".join(run.evidence).splitlines():
        say(console, f"  {line}")
    for finding in with_evidence(run.findings, run.faults):
        if (finding.level == "warn" or in_full) and finding.message not in run.evidence:
            style = "yellow" if finding.level == "warn" else ""
            say(console, f"  {finding.level}: {finding.message}", style)
    for decision in run.decisions:
        done = {"promote": "Promoted", "approve": "Approved"}.get(decision.action, "Rolled back")
        say(console, f"  {done} by {decision.who} on {when(decision.time)}: {decision.reason}")
    if run.page:
        say(console, f"  Example page: ekwscraper raw {run.page[:10]}")
    if run.next_step:
        say(console, f"  Next: {run.next_step}")


def _print_progress(console: Console, store: Store, run: Run) -> None:
    progress = RunProgress.of(store, run, store.runs(run.source))
    if store.records(run.source).head().is_taken:
        say(console, f"{run.source}: run {run.id} is running. {progress.summary}", "bold")
    else:
        say(console, f"{run.source}: run {run.id} died. {progress.summary}", "bold red")
        say(console, f"  Next: {progress.after_death(now())}")


def print_holdings(console: Console, store: Store, source: str) -> None:
    got = holdings(store, source)
    say(console, f"  {got}", "yellow" if got.stale or got.missing else "")


def describe_counts(run: Run) -> str:
    return ", ".join(
        f"{n:,} {words}" for name, words in COUNTS.items() if (n := run.counts.get(name))
    )
