"""The viewer's visits of several steps, through a kill and an open breaker."""

import threading

import pytest

from ekwscraper.sandbox.server import serving
from ekwscraper.sandbox.viewer import Fault, Viewer, clean
from tests.ekw_flow.truth import NOW, assert_published
from tests.support import crawl_command


@pytest.fixture
def viewer():
    registers = [clean(seed) for seed in range(1, 8)]
    for register in registers:
        register.add_mortgage()
    return Viewer(registers, NOW)


def searches(viewer):
    found = [number for number, role in viewer.served if role == "result"]
    viewer.served.clear()
    return found


def test_a_visit_that_a_kill_cut_in_half_is_made_again_whole(product, viewer):
    numbers, reached, killed = [*viewer.registers], threading.Event(), threading.Event()

    def pausing(request):
        if (numbers[5], "II") in viewer.served and not reached.is_set():
            reached.set()
            killed.wait(60)
        return viewer(request)

    with serving(pausing) as server:
        command = crawl_command("ekw", server.url, numbers=",".join(numbers))
        crawl = product.start(*command)
        assert reached.wait(60)
        crawl.kill()
        killed.set()
        searches(viewer)
        assert product.run(*command).code == 0
    again = searches(viewer)
    assert numbers[5] in again and numbers[0] not in again
    assert_published(product.export("ekw"), viewer.registers.values())


def test_sound_first_pages_do_not_keep_the_breaker_closed(product, viewer):
    numbers = [*viewer.registers]
    for number in numbers[:5]:
        viewer.inject(Fault.REDESIGNED, "IV", number)
    with serving(viewer) as server:
        command = crawl_command("ekw", server.url, numbers=",".join(numbers))
        assert (product.run(*command).code, searches(viewer)) == (5, numbers[:5])
        assert product.run(*command, "-s", "BREAKER_COOL_DOWN=0").code == 3
    assert searches(viewer) == [*reversed(numbers[5:]), *numbers[:5]]
    assert_published(product.export("ekw"), [viewer.registers[n] for n in numbers[5:]])
