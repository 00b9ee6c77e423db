"""A conversation with a model, in words that belong to neither protocol."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from reviews.rules.vocabulary import AssignmentState


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    run: Callable[..., str]
    parameters: dict[str, type] = field(default_factory=dict)
    required: tuple[str, ...] = ()

    @property
    def schema(self) -> dict[str, Any]:
        types = {name: {"type": "integer" if kind is int else "string"} for name, kind in self.parameters.items()}
        return {"type": "object", "properties": types, "required": list(self.required)}


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: Any


@dataclass(frozen=True)
class Tokens:
    input: int  # all of it, cached or not
    output: int
    cache_read: int = 0
    cache_written: int = 0


@dataclass(frozen=True)
class Turn:
    """One answer of the model."""

    text: str
    message: dict[str, Any]  # as its protocol wants it back
    calls: list[Call]
    model: str | None
    tokens: Tokens | None
    refusal: str = ""
    cut_off: str = ""  # the server's word for why it stopped early
    may_truncate: bool = False  # this server drops the start of a long prompt without saying so
    worth_repeating: bool = False  # the server says to discard it, and the same request may do better


@dataclass
class Exchange:
    """An answer that was not the report, and what the ledger said to it."""

    turn: Turn
    results: list[str]  # one for each call
    remark: str = ""


@dataclass
class Conversation:
    shared: str
    own: str
    schema: dict[str, Any] | None = None
    tools: list[Tool] = field(default_factory=list)
    may_call: bool = True
    exchanges: list[Exchange] = field(default_factory=list)

    @property
    def size(self) -> int:
        """In bytes, which follow tokens more closely than characters do outside English."""
        texts = [self.shared, self.own, *(tool.description + json.dumps(tool.schema) for tool in self.tools)]
        for exchange in self.exchanges:
            texts += [exchange.turn.text, *exchange.results, exchange.remark]
        return sum(len(text.encode()) for text in texts)

    def with_texts(self, change: Callable[[str], str]) -> "Conversation":
        """With all that the ledger says passed through `change`. The model's own words have to go back as they came."""
        exchanges = [Exchange(one.turn, list(map(change, one.results)), change(one.remark)) for one in self.exchanges]
        return replace(self, shared=change(self.shared), own=change(self.own), exchanges=exchanges)


class NoReport(Exception):
    """The assignment ends without a report. `remedy` says what the operator can do about it."""

    def __init__(self, cause: str, remedy: str = "", state: AssignmentState = AssignmentState.FAILED) -> None:
        super().__init__(cause)
        self.cause, self.remedy, self.state = cause, remedy, state


class Overflow(NoReport):
    """The prompt is beyond the model's context. A smaller one may do."""

    def __init__(self, cause: str) -> None:
        remedy = "Use a model or a server with a larger context, and give its size as context_tokens in config.toml."
        super().__init__(cause, remedy)


class ToolsRejected(NoReport):
    """The server cannot call tools. The same prompt without them may do."""
