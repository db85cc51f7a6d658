from datetime import timedelta

import pytest

from ekwscraper.sandbox.server import serving
from ekwscraper.sandbox.viewer import SECTIONS, Fault, Viewer, clean, invent
from tests.ekw_flow.truth import NOW, assert_published


@pytest.fixture
def viewer():
    registers = [clean(1), clean(2), clean(3)]
    for register in registers[:2]:
        register.add_mortgage()
    return Viewer(registers, NOW)


@pytest.fixture
def crawl(product, viewer):
    with serving(viewer) as server:

        def crawl(**arguments):
            arguments.setdefault("numbers", ",".join(viewer.registers))
            return product.crawl("ekw", server.url, **arguments)

        crawl.log = server.log
        yield crawl


@pytest.mark.parametrize("view", ["current", "full"])
def test_a_crawl_publishes_the_truth_one_visit_at_a_time(product, viewer, crawl, view):
    registers = [invent(seed) for seed in range(10)]
    registers[3].close()
    viewer.registers = {register.number: register for register in registers}
    done = crawl(view=view)
    assert done.code == 0, done.text
    assert_published(product.export("ekw"), registers)
    expected = []
    for register in registers:
        cover = ["cover"] if view == "full" or register.closure else []
        expected += [(None, "form"), *((register.number, r) for r in ("result", *cover, *SECTIONS))]
    assert (viewer.served, viewer.rejected) == (expected, [])


def test_not_found_is_an_outcome_and_a_repeated_number_is_asked_once(
    product, viewer, crawl, tmp_path
):
    known, unknown = next(iter(viewer.registers)), clean(4).number
    listing = tmp_path / "księgi.csv"
    listing.write_bytes(f"Umowa;Księga\n1;{unknown}\n2;{known}\n3;{known.lower()}".encode("cp1250"))
    done = crawl(numbers=listing)
    assert (done.code, f"{unknown} not found" in done.text) == (0, True)
    assert [record["number"] for record in product.export("ekw")] == [known]
    assert [number for number, role in viewer.served if role == "result"] == [unknown, known]


def test_a_wrong_check_digit_is_reported_before_any_request(viewer, crawl):
    good = next(iter(viewer.registers))
    done = crawl(numbers=f"{good},{good[:-1]}{(int(good[-1]) + 1) % 10}")
    assert (done.code, crawl.log) == (2, [])
    assert "item 2" in done.text
    assert "wrong check digit" in done.text
    assert "-a numbers=" in crawl(numbers=None).text


def test_only_the_sections_asked_for_are_opened(product, viewer, crawl):
    assert crawl(sections="iv, iii").code == 0
    assert {role for _, role in viewer.served} == {"form", "result", "I-O", "III", "IV"}
    records = product.export("ekw")
    assert sorted(record["encumbrances"] for record in records) == ["none", "present", "present"]
    assert records[0]["missing_sections"] == ["I-O", "I-Sp", "II"]


FAULTS = [
    (Fault.REDESIGNED, "IV", "quarantined: section IV"),
    (Fault.CUT_OFF, "IV", "not usable"),
    (Fault.EMPTIED, "IV", "quarantined: section IV"),
    (Fault.WRONG_SUM, "IV", "quarantined: section IV, mortgage 1"),
    (Fault.WRONG_SECTION, "IV", "quarantined: section IV The viewer gave section III"),
    (Fault.WRONG_REGISTER, "result", "quarantined The viewer answered about"),
    (Fault.WRONG_REGISTER, "I-O", "quarantined The viewer opened"),
    (Fault.APPLICATION_ERROR, "result", "not usable"),
]


def test_a_bad_register_holds_back_no_other(product, viewer, crawl):
    registers = [clean(seed) for seed in range(2 * len(FAULTS))]
    viewer.registers = {register.number: register for register in registers}
    for bad, (fault, role, _) in zip(registers[::2], FAULTS, strict=True):
        bad.add_mortgage()
        viewer.inject(fault, role, bad.number)
    done = crawl()
    assert (done.code, viewer.rejected) == (3, []), done.text
    assert_published(product.export("ekw"), registers[1::2])
    for bad, (*_, outcome) in zip(registers[::2], FAULTS, strict=True):
        assert f"{bad.number} {outcome}" in done.text


def test_a_redesign_keeps_the_last_good_record_and_a_month_later_shows_the_change(
    product, viewer, crawl
):
    first, second, _ = registers = list(viewer.registers.values())
    viewer.now = NOW - timedelta(days=30)
    assert crawl().code == 0
    viewer.now = NOW
    viewer.inject(Fault.REDESIGNED, "IV", first.number)
    second.strike(second.mortgages[0])
    second.add_pending()
    assert crawl().code == 3
    records = product.export("ekw")
    assert_published(records, registers)
    assert [record["number"] for record in records if record["_meta"]["stale"]] == [first.number]


def test_an_expired_session_gets_one_fresh_visit(product, viewer, crawl):
    once, always, sound = viewer.registers.values()
    viewer.inject(Fault.SESSION_EXPIRED, "III", once.number, times=1)
    viewer.inject(Fault.SESSION_EXPIRED, "III", always.number)
    assert crawl().code == 3
    assert_published(product.export("ekw"), [once, sound])
    searched = [number for number, role in viewer.served if role == "result"]
    assert searched == [once.number] * 2 + [always.number] * 2 + [sound.number]


def test_a_form_with_a_captcha_is_never_submitted(product, viewer, crawl):
    viewer.inject(Fault.CAPTCHA, "form")
    assert (crawl().code, product.runs("ekw")[0]["diagnosis"]) == (5, "blocked")
    assert {request.method for request in crawl.log} == {"GET"}


def test_a_block_stops_the_crawl_and_the_next_one_goes_on_from_there(product, viewer, crawl):
    first, second, third = viewer.registers
    viewer.inject(Fault.BLOCKED, "II", second)
    assert (crawl().code, product.export("ekw")) == (5, [])
    assert (third, "result") not in viewer.served
    viewer.heal()
    assert crawl().code == 0
    assert_published(product.export("ekw"), viewer.registers.values())
    assert viewer.served.count((first, "result")) == 1
