import json
import re
from pathlib import Path

import pytest

from benchmarks.accuracy.catalogues import measure
from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue.schema import json_schema
from ekwscraper.sandbox.server import Reply, serving
from tests.catalogue.support import read, source

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "definitions.md").read_text(encoding="utf-8")
BLOCK = r"```{}\n([^`]*)```\s*"
EXAMPLES = re.findall("".join(BLOCK.format(kind) for kind in ("yaml", "html", "json")), MANUAL)
SOUND = "key: id\npage:\n  fields:\n    id: h1\n"


@pytest.mark.parametrize("number", range(MANUAL.count("```json")))
def test_an_example_of_the_manual(number):
    definition, html, records = EXAMPLES[number]
    reading = read(definition, html)
    assert not reading.violations
    assert [record.fields for record in reading.records] == json.loads(records)


def test_the_manuals_source_in_python(product, tmp_path, monkeypatch):
    (tmp_path / "tools.py").write_text(re.findall(BLOCK.format("python"), MANUAL)[0], "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    product.configure("selectors/tools.yaml", re.findall(BLOCK.format("yaml"), MANUAL)[-1])
    answers = ['addTool({"code": "A", "watts": 750});']
    with serving(lambda r: Reply(answers[-1], 200 if r.path == "/tools.js" else 404)) as server:
        assert product.crawl("tools", server.url).code == 0
        answers.append('addTool({"code": "A", "watts": -1});')
        assert "implausible_values" in product.crawl("tools", server.url).text
    (record,) = product.export("tools")
    assert (record["watts"], record["_meta"]["stale"]) == (750, True)


def test_the_published_schema_is_current():
    published = (ROOT / "selectors" / "schema.json").read_text(encoding="utf-8")
    fix = "Run: python -m ekwscraper.reading.catalogue.schema selectors/schema.json"
    assert json.loads(published) == json.loads(json_schema()), fix


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("    v: 'a['", "not a CSS selector"),
        ("    v: {xpath: '//a['}", "not an XPath"),
        ("    v: {css: a, xpath: //a}", "exactly one of"),
        ("    v: {css: a, optinal: true}", "optional"),
        ("    v: money", "Say where the value is"),
        ("    v: {css: a, type: money}", "needs a currency"),
        ("    v: {css: a, type: date}", "needs a locale"),
        ("    v: {css: a, max: 5}", "max needs type"),
        ("    v: {css: a, pattern: '(a)(b)'}", "at most one group"),
        ("    v: {css: a, process: strip}", "not a processor"),
        ("    v: {css: a, same_as: card}", "not a witness"),
        ("    v: {css: a, same_as: listing a}", "no listing"),
        ("    v: {css: a, same_as: lowest offers.price}", "not a number in nested rows"),
        ("layouts: {b: {fields: {idd: h2}}}", "not one of: id"),
        ("listing: {start: /}", "Add items"),
        ("encoding: latin-99", "not an encoding"),
    ],
)
def test_a_mistake_is_reported_at_its_line(rest, words):
    with pytest.raises(UserError, match=f"test.yaml:5: .*{words}"):
        source(SOUND + rest)


def test_real_pages(samples):
    results = measure(samples)
    assert results["books"] == {"right": 100}
    assert results["bookshop"] == {"right": 250}
    assert results["quotes"] == {"right": 100, "fetch failure": 1}
    assert results["listing"].keys() == {"right", "read, unlabelled"}
    assert results["listing-mojibake"].keys() == {"refused (locale)"}
