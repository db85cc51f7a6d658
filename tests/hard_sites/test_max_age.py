from datetime import UTC, datetime, timedelta

from ekwscraper.sandbox.server import serving
from ekwscraper.sandbox.viewer import Viewer, clean
from tests.hard_sites.support import redefine


def test_only_what_is_recent_and_sound_is_spared(product):
    viewer = Viewer([clean(1), clean(2), clean(3)], datetime.now(UTC) - timedelta(days=3))
    first, second, third = viewer.registers
    with serving(viewer) as server:

        def searched(*numbers, **arguments):
            viewer.served.clear()
            done = product.crawl("ekw", server.url, numbers=",".join(numbers), **arguments)
            assert done.code == 0, done.text
            return [number for number, role in viewer.served if role == "result"]

        assert searched(first) == [first]
        assert searched(first, second, max_age="7d") == [second]
        assert searched(first, max_age="48h") == [first]
        assert searched(first, second, max_age="7d") == []
        assert searched(third) == [third]
        assert searched(third, max_age="7d", view="full") == [third]
        assert product.run("rollback", "ekw").code == 0
        assert searched(first, third, max_age="7d") == [third]

        redefine(product, "ekw", more="\naudit: {rows: {min: 1}}\n")
        assert searched(first, second, third, max_age="7d") == []
    versions = {record["_meta"]["run"] for record in product.export("ekw")}
    assert versions == {product.runs("ekw")[0]["id"]}
