import pytest

from ekwscraper.audit.evidence import Cause
from ekwscraper.reading.outcome import Diagnosis, Failure, Violation
from tests.audit.simulation import Simulation, repriced

BLOCK = Violation("block_page", Diagnosis.BLOCKED, "SECRET", page="b", failure=Failure.FETCH)
PRICE = Violation("missing", Diagnosis.LAYOUT_CHANGED, "SECRET", field="price", page="p")
ROBOTS = Violation("robots", Diagnosis.NOT_PERMITTED, "SECRET", failure=Failure.TRANSPORT)
TOTAL = Violation("announced_total", Diagnosis.PAGINATION, "SECRET total", page="t")
BREAKER = Violation("breaker_open", Diagnosis.UNAVAILABLE, "The breaker is open.")


def judged(kept, *causes, change=lambda record: record, **evidence):
    shop = Simulation(200).after(2)
    causes = [Cause(violation, count) for violation, count in causes]
    shown = [change(record) for record in shop.records[:kept]]
    return shop.crawl(shown, causes=causes, complete=False, run=3, **evidence)


@pytest.mark.parametrize(
    ("kept", "causes", "evidence", "diagnosis", "page"),
    [
        (48, [(BLOCK, 1)], {}, "blocked", "b"),
        (48, [(PRICE, 1)], {"faults": [TOTAL]}, "pagination", "t"),
        (48, [(BLOCK, 30)], {"faults": [TOTAL]}, "blocked", "b"),
        (0, [(PRICE, 4), (BLOCK, 1)], {"stop": BREAKER}, "layout_changed", "p"),
        (0, [], {"stop": BREAKER}, "unavailable", None),
        (200, [(ROBOTS, 30), (PRICE, 1)], {}, "layout_changed", "p"),
        (200, [(ROBOTS, 30)], {}, "not_permitted", None),
    ],
)
def test_the_cause_wins_over_its_symptoms(kept, causes, evidence, diagnosis, page):
    judgement = judged(kept, *causes, **evidence)
    assert (judgement.diagnosis, judgement.page) == (diagnosis, page)
    assert judgement.evidence and judgement.next_step
    assert "SECRET" not in str(judgement.findings)


def test_a_stray_failure_does_not_explain_wrong_values():
    judgement = judged(200, (BLOCK, 1), change=lambda record: repriced(record, 1.16))
    assert judgement.diagnosis == "implausible_values"
    assert judgement.next_step.endswith('ekwscraper promote 3 --reason "WHY"')


def test_records_that_nothing_says_are_gone_point_to_the_listing():
    judgement = judged(160)
    assert judgement.diagnosis == "pagination"
    assert judgement.evidence[-1].endswith("the selectors look sound.")


def test_a_crawl_without_a_record_is_diagnosed():
    assert judged(0).diagnosis == "missing_pages"
