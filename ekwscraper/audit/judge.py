"""Decides whether a run may be published, and names what broke."""

from ekwscraper.audit.evidence import Evidence, Finding, Judgement
from ekwscraper.reading.definition import Definition
from ekwscraper.reading.source import Source


def judge(source: Source[Definition], evidence: Evidence) -> Judgement:
    findings = [Finding(f.check, "hold", f.check, f.diagnosis, f.page) for f in evidence.faults]
    causes = sorted(evidence.causes, key=lambda cause: -cause.count)
    first = evidence.stop or next(iter([*evidence.faults, *(c.example for c in causes)]), None)
    if first is None:
        return Judgement(findings)
    return Judgement(findings, {}, first.diagnosis, [first.message], first.page)
