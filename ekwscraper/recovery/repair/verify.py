"""Whether a changed definition may be trusted. The real reader judges it."""

from collections import Counter
from collections.abc import Collection, Sequence

from pydantic_core import to_jsonable_python

from ekwscraper.audit.chance import surprising
from ekwscraper.authoring.fixtures import Fixture, differences
from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue import Catalogue
from ekwscraper.reading.catalogue.keys import key_of
from ekwscraper.reading.catalogue.source import main_page
from ekwscraper.reading.definition import Definition
from ekwscraper.reading.outcome import Fields
from ekwscraper.reading.source import Source
from ekwscraper.recovery.repair.evidence import MIN_PAGES, RefusedSubject, RepairEvidence, Unproven

ANY_CHURN = 0.15
"""The share of records whose field may have changed, however quiet the source's past."""
UNLIKELY = 0.01


def verify(
    evidence: RepairEvidence, new: Source[Definition], samples: Sequence[RefusedSubject]
) -> tuple[list[RefusedSubject], str]:
    """The samples that now pass, and the evidence in words. Raises Unproven."""
    readings = [(sample, new.read(sample.now)) for sample in samples]
    cured = [(sample, reading) for sample, reading in readings if not reading.violations]
    pairs: list[tuple[Fields, Fields]] = []
    for sample, reading in cured:
        read = {record.key: record.fields for record in reading.records}
        if sample.known and not read.keys() & sample.known.keys():
            raise Unproven(f"The change would give {sample.now.subject} another key.")
        pairs += [(known, read[key]) for key, known in sample.known.items() if key in read]
    if len(pairs) < MIN_PAGES:
        refusals = (reading.violations[0] for _, reading in readings if reading.violations)
        if refusal := next(refusals, None):
            raise Unproven(f"With the change, {refusal.cause} still fails: {refusal.message}")
        raise Unproven(f"Too little evidence: only {len(pairs)} known records could be compared.")
    same = _require_known_values(evidence, pairs)
    note = (
        f"{len(cured)} of {len(samples)} refused pages now pass every check. Of "
        f"{len(pairs)} known records, {same} read exactly as published"
    )
    note += "." if same == len(pairs) else ", and the others differ no more than is usual."
    return [sample for sample, _ in cured], note


def verify_in_part(
    evidence: RepairEvidence,
    new: Catalogue,
    samples: Sequence[RefusedSubject],
    unproven: Collection[str],
) -> None:
    """Raises Unproven unless the other fields read as published, and these still refuse a page.

    A field that is optional would be null instead, and so be lost without a word.
    """
    names, pairs = {name.partition(".")[0] for name in unproven}, []
    for sample in samples:
        found = new.examine(main_page(sample.now))
        # A table that lacks a column gives no rows at all. Each new column has its own proof.
        if found.document.part and any(v.check == "columns" for v in found.violations):
            return
        for row, _ in found.rows:
            failing = {violation.field.partition(".")[0] for violation in row.violations}
            read = {n: v for n, v in to_jsonable_python(row.values).items() if n not in names}
            key = key_of(read.get(name) for name in new.definition.key)
            known = sample.known.get(key) or next(iter(sample.known.values()), {})
            if not failing and any(known.get(name) for name in names):
                raise Unproven("Without the rest, the change would publish records that lack it.")
            if failing <= names and (key in sample.known or len(sample.known) == 1):
                pairs.append((known, read))
    if len(pairs) < MIN_PAGES:
        raise Unproven("Too few pages are read in part to trust the change.")
    _require_known_values(evidence, pairs)


def require_old_pages(
    evidence: RepairEvidence, old: Source[Definition], new: Source[Definition]
) -> str:
    """Raises Unproven unless every page that was read before is read the same."""
    dossiers = [sample.before for sample in evidence.samples if sample.before]
    for dossier in dossiers:
        before = old.read(dossier)
        if not before.violations and new.read(dossier) != before:
            raise Unproven(f"The change would misread the earlier page of {dossier.subject}.")
    fixtures = [fixture for fixture in evidence.fixtures if _holds(fixture, old)]
    for fixture in fixtures:
        if not _holds(fixture, new):
            raise Unproven(f"The change would break the fixture {fixture.name}.")
    return f"The earlier pages ({len(dossiers)}) and the fixtures ({len(fixtures)}) read as before."


def _require_known_values(evidence: RepairEvidence, pairs: list[tuple[Fields, Fields]]) -> int:
    """Returns how many records are the same in every field."""
    changed = [[n for n in known if known[n] != read.get(n, known[n])] for known, read in pairs]
    for name, count in Counter(name for names in changed for name in names).items():
        usual = min(max(ANY_CHURN, 2 * evidence.churn.get(name, 0)), 0.95)
        if surprising(count, len(pairs), usual, UNLIKELY):
            raise Unproven(
                f"With the change, {name} differs from its known value in {count} of {len(pairs)} "
                "records, which is more than usual churn explains."
            )
    return changed.count([])


def _holds(fixture: Fixture, source: Source[Definition]) -> bool:
    try:
        return not differences(fixture.accepted(), fixture.read(source)[0])
    except UserError:
        return False
