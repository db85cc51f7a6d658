"""The `assist` part of a source's definition."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from ekwscraper.reading.values import check_currency, check_locale
from ekwscraper.reading.yaml_file import Strict

EVIDENCE = "assisted"
"""The record's field that says which values a model found, and where."""

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class AssistedField(Strict):
    ask: Words
    """What the value is, in plain words."""
    near: list[Words] = Field(min_length=1)
    """Words or stems, one of which the passage must hold. Only text around them is sent."""
    type: Literal["text", "integer", "decimal", "money", "date"] = "text"
    currency: Annotated[str, AfterValidator(check_currency)] | None = None
    optional: bool = False
    """Whether a page may lack it."""

    @model_validator(mode="after")
    def _money_has_a_currency(self) -> Self:
        if (self.type == "money") != (self.currency is not None):
            raise ValueError("`type: money` and `currency` go together.")
        return self


class AssistRules(Strict):
    model: Words
    stronger_model: Words | None = None
    """Asked once when the first model's answer fails."""
    locale: Annotated[str, AfterValidator(check_locale)]
    fields: dict[str, AssistedField] = Field(min_length=1)

    @model_validator(mode="after")
    def _names_are_free(self) -> Self:
        if taken := self.fields.keys() & {EVIDENCE, "_meta"}:
            raise ValueError(f"The name {min(taken)} is reserved. Give the field another.")
        return self

    @property
    def models(self) -> list[str]:
        return [self.model, self.stronger_model] if self.stronger_model else [self.model]
