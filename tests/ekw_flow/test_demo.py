from ekwscraper.sandbox.server import Reply, serving


def test_the_demo_keeps_the_mortgage_and_touches_nothing_of_the_users(product):
    broken = product.configure("selectors/ekw.yaml", "not: [valid")
    with serving(lambda request: Reply()) as server:
        host = server.url.removeprefix("http://")
        product.env = {
            "EKWSCRAPER_CONFIG": str(product.home),
            "EKWSCRAPER_STORE": f"mongodb://{host}/theirs",
            "SENTRY_DSN": f"http://key@{host}/1",
        }
        done = product.run("demo")
    assert (done.code, server.log) == (0, []), done.text
    before, after = done.text.split("2. Today")
    assert "quarantined" not in before
    assert "quarantined: section IV" in after
    assert "480 000.00 PLN" in after
    assert [path for path in product.home.rglob("*") if path.is_file()] == [broken]
