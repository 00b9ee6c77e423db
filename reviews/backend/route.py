"""The route through which a command elsewhere calls this backend, as its token's account."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib import import_module
from inspect import signature
from typing import Any, get_type_hints

from django.urls import path
from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import to_json

from reviews.access import Actor
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Input, Name
from reviews.backend.for_clients import FOR_CLIENTS
from reviews.backend.lookup import Client, client
from reviews.errors import NotFound, Refusal
from reviews.rules.values import Value, explain
from reviews.rules.vocabulary import ActorKind


class CommandCall(Input):
    limit_setting = "bundle_bytes"

    arguments: list[Any] = []
    named: dict[str, Any] = {}
    checkout_names: list[Name] = Field([], max_length=5, description="What the caller's checkout may be called.")
    agent: str = Field("", pattern=r"^[\w.@+-]{0,150}$", description="The coding agent that runs the command.")


class CommandResult(Value):
    result: Any


class Commands(Endpoint):
    @operation("call_command", CommandResult)
    def post(self, function: str, body: CommandCall) -> dict[str, Any]:
        """Carry out a step of a command

        This is what `review-ledger --server` calls. It changes with the command, so programs use the other routes.
        """
        if function not in FOR_CLIENTS:
            raise NotFound("unknown_function", "This server does not know that command. Is it of an older release?")
        part, name = function.split(".")
        called = getattr(import_module(f"reviews.backend.{part}"), name)
        given = _checked(called, body)
        token = client.set(Client(_as_agent(self.actor, body.agent), body.checkout_names))
        try:
            result = called(**given)
            return {"result": list(result) if isinstance(result, Iterator) else result}
        except Refusal as refusal:
            refusal.message = refusal.with_usage
            raise
        finally:
            client.reset(token)


def _as_agent(actor: Actor, agent: str) -> Actor:
    """With a person's token, an agent still has only a bot's rights."""
    if not agent or actor.is_bot:
        return actor
    aliases = (actor.name, *actor.aliases)
    return replace(
        actor, name=f"{agent} for {actor.name}"[:150], kind=ActorKind.AGENT, aliases=aliases, may_accept=True
    )


def _checked(function: Any, body: CommandCall) -> dict[str, Any]:
    try:
        given = signature(function).bind(*body.arguments, **body.named).arguments
        return {name: _adapter(function, name).validate_json(to_json(value)) for name, value in given.items()}
    except TypeError as error:
        raise Refusal("invalid_request", f"The command and this server are of different releases: {error}.") from None
    except ValidationError as error:
        raise Refusal("invalid_request", explain(error)) from None


@cache
def _adapter(function: Any, parameter: str) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(function)[parameter])


urlpatterns = [path("v1/commands/<str:function>/", Commands.as_view(), name="command")]
