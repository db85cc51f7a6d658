import datetime
from typing import Any, Literal

import pytest
from pydantic import BaseModel

from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue.definition import CatalogueDefinition
from ekwscraper.reading.yaml_file import Strict, parse_yaml

GOOD = """\
key: sku
locale: pl_PL
currency: PLN
page:
  within: main
  require: [h1, {text: Żuraw}]
  fields:
    sku: .sku  # a comment
    price: {css: .price, type: money}
"""


class Loose(BaseModel):
    value: Any


def read(content):
    return parse_yaml(content, "a.yaml", CatalogueDefinition)


def complaint(content, model=CatalogueDefinition):
    with pytest.raises(UserError) as caught:
        parse_yaml(content, "a.yaml", model)
    return str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("fields:", "feilds:", 7, "Did you mean fields?"),
        ("type:", "typ:", 9, "Did you mean type?"),
        ("{text:", "{txet:", 6, "Did you mean text?"),
        ("money", "mony", 9, "Did you mean money?"),
        ("key: sku\n", "", 1, "needs a line `key: ...`"),
        ("key: sku", "key:sku", 1, "space after the colon"),
        ("currency: PLN\n", "", 8, "price needs a currency"),
        ("pl_PL", "polish", 2, "such as pl_PL"),
        ("main", "", 5, "has no value"),
        ("main", "[data-main]", 5, "single quotes"),
        ("main", "div..main", 5, "div..main"),
        ("[h1,", "[h1..x,", 6, "h1..x"),
        ("main", "#main", 5, "#main is read as a comment"),
        ("main", "div #main", 5, "#main is read as a comment"),
        ("css: .price", "css: #price", 9, "comment"),
        ("css: .price", "css: b[id=a]", 9, "single quotes"),
        ("css: .price", "css: .price, .cost", 9, "single quotes"),
        ("main", '"\\d"', 5, "backslash"),
        ("main", "“main”", 5, "straight"),
        ("main", "*main", 5, "single quotes"),
        ("main", "!!python/name:os.getcwd", 5, "tag"),
        ("main", "'main", 5, "not valid YAML"),
        ("  within", "\twithin", 5, "not tabs"),
        ("  within", "\xa0\xa0within", 5, "no-break"),
        ("    price", "    sku", 9, "already set on line 8"),
        ("  within: main", "  min_bytes: many", 5, "a whole number, not 'many'"),
        ("page:", "---\npage:", 5, "second document"),
    ],
)
def test_a_mistake_has_its_line_and_fix(old, new, line, says):
    message = complaint(GOOD.replace(old, new))
    assert message.startswith(f"a.yaml:{line}: ")
    assert says in message
    assert "\n" not in message


def test_every_mistake_is_reported():
    lines = complaint(GOOD.replace("pl_PL", "xx").replace("within", "whithin")).splitlines()
    assert [line.split(":")[1] for line in lines] == ["2", "5"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_file_as_windows_saves_it(encoding, ending):
    assert read(GOOD.replace("\n", ending).encode(encoding)) == read(GOOD)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (GOOD.encode("cp1250"), "a.yaml:6: This line is not in UTF-8"),
        (GOOD.encode("utf-16-le"), "Save the file as UTF-8"),
        ("# nothing\n", "empty"),
        ("- a\n", "key: value"),
        ("value: " + "[" * 5000, "nest"),
        ("value: " + "[" * 50 + "]" * 50, "nested more than"),
        ("value: &a [*a]", "names no earlier"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "fewer aliases",
        ),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_definition(content, says):
    assert says in complaint(content, Loose)


def test_yaml_1_1_does_not_retype_text():
    text = "value: {No: on, 010: 1:30, true: 2024-01-02, 1: [true, ~, 1.5, 7, '7']}"
    assert parse_yaml(text, "", Loose).value == {
        "No": "on",
        "010": "1:30",
        "true": "2024-01-02",
        "1": [True, None, 1.5, 7, "7"],
    }


def test_the_model_decides_what_a_scalar_means():
    class Model(Strict):
        version: str
        count: int
        allowed: bool
        day: datetime.date
        country: Literal["NO"]

    read = parse_yaml(
        "{version: 1.10, count: 010, allowed: no, day: 2024-01-02, country: NO}", "", Model
    )
    assert list(read.model_dump().values()) == ["1.10", 10, False, datetime.date(2024, 1, 2), "NO"]


def test_anchors_and_merges():
    text = "base: &base {a: 1, b: 2}\nvalue: {<<: *base, b: 3}"
    assert parse_yaml(text, "", Loose).value == {"a": 1, "b": 3}
