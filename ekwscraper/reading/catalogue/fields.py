"""One field of a definition: where its value is, what it must be, and what it must equal."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import AfterValidator, BeforeValidator, Field, GetJsonSchemaHandler, model_validator

from ekwscraper.reading import values
from ekwscraper.reading.catalogue.selector import Selector, check_selector, is_xpath
from ekwscraper.reading.definition import Currency, Locale
from ekwscraper.reading.yaml_file import Strict

T = TypeVar("T")
Type = Literal[
    "text", "integer", "decimal", "money", "boolean", "date", "url", "email", "phone", "country"
]
NUMBERS = ("integer", "decimal", "money")
LOCATORS = ("css", "xpath", "schema_", "json_", "column", "url", "table", "each")

_PRICE_IN_DATA = {
    "minor_units",
    "currency_in",
    "sale",
    "sale_dates",
    "sale_start",
    "sale_end",
    "round",
}
_PATH = re.compile(r"(?:[A-Z]\w*\.)?[a-z]\w*(?:\.\w+)*")


def _one_or_more(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


class _OneOrMore:
    def __get_pydantic_json_schema__(self, core: Any, handler: GetJsonSchemaHandler) -> Any:
        several = handler(core)
        return {"anyOf": [several["items"], several]}


def _check_pattern(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}.") from None
    if groups > 1:
        raise ValueError("A pattern has at most one group, the value. Write others as (?:...).")
    return pattern


def _check_path(path: str) -> str:
    if not _PATH.fullmatch(path):
        raise ValueError(f"{path!r} is not a schema.org path such as offers.price or Book.isbn.")
    return path


def _check_witness(witness: str) -> str:
    kind, _, rest = witness.partition(" ")
    if kind in ("listing", "page") and rest:
        check_selector(rest)
    elif kind == "schema":
        _check_path(rest)
    elif not (witness == "url" or (kind in ("lowest", "count") and rest)):
        raise ValueError(
            f"{witness!r} is not a witness. Write url, listing SELECTOR, page SELECTOR, "
            "schema PATH, lowest ROWS.FIELD or count ROWS."
        )
    return witness


def _as_xpath(expression: str) -> str:
    return expression if is_xpath(expression) else f"./{expression}"


def _check_xpath(expression: str) -> str:
    return check_selector(_as_xpath(expression))


def _check_json(expression: str) -> str:
    check_selector(f"::json({expression})")
    return expression


class Replace(Strict):
    replace: tuple[str, str]


class Split(Strict):
    split: Annotated[str, Field(min_length=1)]


def _processor(step: str | Replace | Split) -> Callable[[str], Any]:
    if isinstance(step, Replace):
        return lambda text: text.replace(*step.replace)
    if isinstance(step, Split):
        return lambda text: text.split(step.split) if text else []
    try:
        found = getattr(str, step) if step in ("lower", "upper") else resolve_name(step)
    except (ImportError, AttributeError, ValueError):
        found = None
    if not callable(found):
        raise ValueError(
            f"{step!r} is not a processor. Write lower, upper, {{replace: [OLD, NEW]}}, "
            "{split: SEPARATOR} or a function's path such as w3lib.html:remove_tags."
        )
    return lambda text: found(text)


def _check_step(step: str | Replace | Split) -> str | Replace | Split:
    _processor(step)
    return step


Several = Annotated[tuple[T, ...], BeforeValidator(_one_or_more), _OneOrMore()]


class Value(Strict):
    """What a text must be, and what it becomes."""

    type: Type | None = None
    """By default text or, with `values`, nothing but those."""
    role: Literal["price", "name", "stock", "sku", "gtin", "mpn", "url", "none"] | None = None
    """What it is to the record, where the definition does not show that by itself."""
    values: dict[str, bool | int | str | None] = Field(default_factory=dict)
    """Wordings and what each stands for. With a `type`, these are the exceptions to it."""
    optional: bool = False
    """The value is null when the page does not have it."""
    pattern: Annotated[str, AfterValidator(_check_pattern)] | None = None
    """A regular expression for the whole text. Its group, if it has one, is the value."""
    process: Several[Annotated[str | Replace | Split, AfterValidator(_check_step)]] = ()
    """Processors for the text, run by itemloaders' MapCompose before anything else."""
    min: Decimal | None = None
    max: Decimal | None = None
    min_length: Annotated[int, Field(ge=0)] | None = None
    """0 allows a required text to be empty."""
    max_length: Annotated[int, Field(ge=1)] | None = None
    locale: Locale | None = None
    currency: Currency | None = None
    format: str | None = None
    """A date's CLDR pattern, such as dd.MM.yyyy, when it is not one of the locale's."""
    tax: Literal["net", "gross"] | None = None
    """What the price's label must say."""
    unit: str | None = None
    """The unit that the price's label must name, as the page spells it."""
    hidden: bool = False
    """The value may be hidden, as in a closed tab."""
    struck: bool = False
    """The value may be struck through, as a former price is."""

    @model_validator(mode="after")
    def _suits_its_type(self) -> Self:
        suits = {
            ("min", "max"): NUMBERS,
            ("min_length", "max_length"): ("text",),
            ("currency", "tax", "unit"): ("money",),
            ("format",): ("date",),
        }
        for options, types in suits.items():
            for option in options:
                if getattr(self, option) is not None and self.kind not in types:
                    raise ValueError(f"{option} needs type: {' or '.join(types)}.")
        if self.role == "price" and self.kind != "money":
            raise ValueError("role: price needs type: money.")
        if self.format:
            values.check_date_format(self.format)
        return self

    @cached_property
    def kind(self) -> Type | None:
        """Its type, or None for a closed vocabulary."""
        return self.type or (None if self.values else "text")

    @cached_property
    def wordings(self) -> dict[str, bool | int | str | None]:
        return {plain(wording): meaning for wording, meaning in self.values.items()}

    @cached_property
    def bare(self) -> "Value":
        """The same kind of value, for a text that holds nothing else."""
        kept = Value.model_fields.keys() & self.model_fields_set - {"pattern", "process"}
        return Value(**{option: getattr(self, option) for option in kept})

    @cached_property
    def processor(self) -> Callable[[list[str]], Any]:
        from itemloaders.processors import MapCompose

        return MapCompose(*map(_processor, self.process))


class Column(Value):
    name: str | None = None
    """By default the header, in lower case with underscores."""


class Place(Strict):
    """Where a value is."""

    css: Selector | None = None
    xpath: Annotated[str, AfterValidator(_check_xpath)] | None = None
    schema_: Annotated[str, AfterValidator(_check_path)] | None = Field(None, alias="schema")
    """A schema.org property, such as offers.price or Book.isbn."""
    json_: Annotated[str, AfterValidator(_check_json)] | None = Field(None, alias="json")
    """A JMESPath expression, such as prices.price."""
    column: Annotated[str, Field(min_length=1)] | None = None
    """The header of a column in a feed's table."""
    url: Annotated[str, AfterValidator(_check_pattern)] | None = None
    """A regular expression to find in the page's address. Its group, if any, is the value."""
    table: Selector | None = None
    """A table, a description list, a list with bold labels, or the element around one."""
    row: str | None = None
    """The label of the one row of `table` that holds the value."""
    each: Selector | None = None
    """The elements that each hold one nested row of `fields`."""
    label: Selector | None = None
    """Where the page states `tax` and `unit`. By default beside the price, or in its header."""
    whole_page: bool = False
    """Look outside `within` too."""
    same_as: Several[Annotated[str, AfterValidator(_check_witness)]] = ()
    """url, listing SELECTOR, page SELECTOR, schema PATH, lowest ROWS.FIELD or count ROWS."""

    @cached_property
    def selector(self) -> str | None:
        if place := self.json_ or self.column:
            return self.beside(place)
        return self.css or self.xpath or self.table or self.each

    @property
    def is_in_markup(self) -> bool:
        """Whether it is in schema.org markup or in JSON, which no visitor sees."""
        return bool(self.schema_) or "::json(" in (self.selector or "")

    @property
    def place_in_data(self) -> str:
        """As the feed names it."""
        return self.column or self.json_ or self.xpath or ""

    def beside(self, place: str) -> str:
        """The selector for another place, which is written as this one is."""
        if self.json_ or self.column:
            return f"::{'json' if self.json_ else 'column'}({place})"
        return _as_xpath(place) if self.xpath else place


def _column(value: Any) -> Any:
    return {"type": value} if isinstance(value, str) else value


class FieldSpec(Place, Value):
    many: bool = False
    """A list of every match."""
    columns: dict[
        str, Annotated[Column, BeforeValidator(_column, json_schema_input_type=Type | Column)]
    ] = Field(default_factory=dict)
    """The columns of `table`, by header."""
    fields: "dict[str, FieldOrSelector]" = Field(default_factory=dict)
    min_items: Annotated[int, Field(ge=0)] = 1
    max_items: Annotated[int, Field(ge=1)] | None = None
    repeats: bool = False
    """Two nested rows may be equal."""
    minor_units: Annotated[int, Field(ge=0, le=9)] | str | None = None
    """For data that writes 12.99 as 1299: the number of decimals, or the place that gives it."""
    currency_in: str | None = None
    """The place in the data that names this price's currency."""
    sale: str | None = None
    """The place in the data of a price that replaces this one, wherever there is one."""
    sale_dates: str | None = None
    """The place of the interval, START/END in ISO 8601, outside which `sale` does not apply."""
    sale_start: str | None = None
    """The place of the sale's first day, where that stands by itself."""
    sale_end: str | None = None
    """The place of the sale's last day."""
    round: bool = False
    """Round a number of the data, such as a formula's result, to the currency's decimals."""

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, value: Any) -> Any:
        if value in get_args(Type):
            raise ValueError(f"Say where the value is: {{css: SELECTOR, type: {value}}}.")
        return {"xpath" if is_xpath(value) else "css": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _is_in_one_place(self) -> Self:
        if sum(getattr(self, name) is not None for name in LOCATORS) != 1:
            raise ValueError(
                "A field needs exactly one of css, xpath, schema, json, column, url, "
                "table and each."
            )
        if (self.row or self.columns) and not self.table:
            raise ValueError("row and columns need table: SELECTOR.")
        if self.row and self.columns:
            raise ValueError("Write row for one value, or columns for all rows, but not both.")
        if bool(self.each) != bool(self.fields):
            raise ValueError("each and fields go together.")
        if self.many and self.shape != "list":
            raise ValueError("This field holds several rows already. Leave many out.")
        if self.shape == "one" and self.model_fields_set & {"min_items", "max_items"}:
            raise ValueError("min_items and max_items need many: true.")
        if self.same_as and self.shape != "one":
            raise ValueError("same_as is for a single value.")
        options = self.model_fields_set & _PRICE_IN_DATA
        is_data = self.xpath or self.json_ or self.column or "::json(" in (self.css or "")
        if options and not (self.kind == "money" and self.shape == "one" and is_data):
            raise ValueError(f"{min(options)} is for one amount of money in JSON, XML or a column.")
        if not self.sale and (dated := options & {"sale_dates", "sale_start", "sale_end"}):
            raise ValueError(f"{min(dated)} needs sale.")
        for place in self.companion_places:
            check_selector(self.beside(place))
        return self

    @cached_property
    def companion_places(self) -> list[str]:
        places = (self.minor_units, self.currency_in, self.sale, self.sale_dates)
        return [p for p in (*places, self.sale_start, self.sale_end) if isinstance(p, str)]

    @cached_property
    def shape(self) -> Literal["one", "list", "pairs", "rows"]:
        if self.columns or self.each:
            return "rows"
        if self.table and not self.row:
            return "pairs"
        return "list" if self.many else "one"

    @cached_property
    def parts(self) -> dict[str, Value]:
        """The fields of a nested row, by name."""
        columns = {c.name or name_for(header): c for header, c in self.columns.items()}
        return {**columns, **self.fields}


FieldOrSelector = Annotated[
    FieldSpec, BeforeValidator(lambda value: value, json_schema_input_type=str | FieldSpec)
]
FieldSpec.model_rebuild()


def plain(label: str) -> str:
    """A label or a wording without what may vary: case, spacing and a closing colon."""
    return " ".join(label.split()).casefold().strip(": ")


def name_for(header: str) -> str:
    return re.sub(r"\W+", "_", header.casefold()).strip("_")
