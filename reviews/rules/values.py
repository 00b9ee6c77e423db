"""Bases for the immutable values that the rules pass around."""

import difflib
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator


class Value(BaseModel):
    # Schemas are built on first use, since most commands need few of them.
    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)


def build_schemas(kind: type[Value] = Value) -> None:
    """Ahead of their use, for all the values that have been imported."""
    for subclass in kind.__subclasses__():
        subclass.model_rebuild()
        build_schemas(subclass)


class Setting(Value):
    """A table that an operator writes, where a misspelt key must not pass for a default."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'.{suggestion(str(key), list(cls.model_fields))}")
        return data


def suggestion(word: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(word.lower(), known, n=1, cutoff=0.5)
    return f" Did you mean '{nearest[0]}'?" if nearest else f" Known: {', '.join(known)}."


def explain(error: ValidationError) -> str:
    """The first few faults, each with its place, such as `reviewers[0].timeout`."""
    faults = []
    for fault in error.errors()[:3]:
        # Pydantic names each branch of a union, which means nothing to whoever wrote the input.
        parts = [part for part in fault["loc"] if not str(part).startswith("constrained-")]
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".")
        message = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {message}" if place else message)
    return "; ".join(faults)
