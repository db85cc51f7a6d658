"""Reads a YAML file into a model, reporting each mistake with its file and line."""

from importlib.resources.abc import Traversable
from typing import TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from ekwscraper.errors import UserError

M = TypeVar("M", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


def load_yaml(file: Traversable, model: type[M]) -> M:
    return parse_yaml(file.read_bytes(), str(file), model)


def parse_yaml(content: bytes | str, origin: str, model: type[M]) -> M:
    try:
        return model.model_validate(yaml.safe_load(content))
    except (yaml.YAMLError, ValidationError) as error:
        raise UserError(f"{origin}: {error}") from None
