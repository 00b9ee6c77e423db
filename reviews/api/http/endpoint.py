"""What every route shares: the token, the rate, checked input, Idempotency-Key and the OpenAPI description."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any, get_type_hints

from django.http import HttpResponse, HttpResponseBase
from pydantic import BaseModel
from pydantic_core import to_json
from rest_framework.authentication import BaseAuthentication
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from reviews import throttle
from reviews.access import Actor
from reviews.actions.admin.tokens import actor_of, recognise
from reviews.actions.receipts import earlier_receipt, write_once
from reviews.api.http.description import describe
from reviews.api.http.inputs import read_body, read_query
from reviews.api.http.problems import problem_for
from reviews.errors import Refusal, Unauthenticated
from reviews.models import Token
from reviews.rules.text import clean, digest

Handler = Callable[..., Any]


@dataclass(frozen=True)
class Located:
    """An answer, with the path where the thing that it describes can be read from now on."""

    answer: Any
    path: str


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Token]:
        scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
        try:
            if scheme.lower() != "bearer":
                raise Unauthenticated("token_required", "Send a token, in the header `Authorization: Bearer TOKEN`.")
            token = recognise(secret.strip())
        except Unauthenticated:
            throttle.requests.count(f"address {request.META.get('REMOTE_ADDR')}")
            raise
        throttle.requests.count(f"token {token.digest}")
        return token.user, token


class AnyMediaType(BaseContentNegotiation):
    """Each route has one form, so Accept and Content-Type decide nothing."""

    def select_parser(self, request: Request, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class Endpoint(APIView):
    """Its methods are marked with `operation`. The actions and look-ups that they call check access."""

    authentication_classes = [BearerToken]
    permission_classes = []
    parser_classes = [JSONParser]
    renderer_classes = [JSONRenderer]
    content_negotiation_class = AnyMediaType
    metadata_class = None

    @property
    def token(self) -> Token:
        assert isinstance(self.request.auth, Token)
        return self.request.auth

    @property
    def actor(self) -> Actor:
        return actor_of(self.token)

    def handle_exception(self, exc: Exception) -> Any:
        return problem_for(exc)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)


def operation(
    name: str,
    answer: type[BaseModel] | Mapping[str, Any],
    *,
    status: int = 200,
    prepare: Callable[[Actor, Any], Any] | None = None,
    **described: Any,
) -> Callable[[Handler], Handler]:
    """Make a method a route. Its docstring's first line is the summary, and the rest the description.

    It is called with the path's parts, and with `body` and `query` if it has such parameters, checked against their
    annotations. It returns an instance of `answer` or its dict, a `Located` one, or a response of its own, for which
    `answer` maps media types to schemas. A POST with an Idempotency-Key runs in one transaction, so slow reading
    belongs in `prepare`, whose result is passed as `prepared`. `described` goes to `extend_schema`.
    """

    def decorate(method: Handler) -> Handler:
        hints = get_type_hints(method)
        body, query = hints.get("body"), hints.get("query")

        @wraps(method)
        def handle(self: Endpoint, request: Request, **given: Any) -> HttpResponseBase:
            given = {part: clean(value) if isinstance(value, str) else value for part, value in given.items()}
            if query:
                given["query"] = read_query(request._request, query)
            if body:
                given["body"] = read_body(request._request, body)
            key = _idempotency_key(request)
            asked = digest(name + json.dumps(json.loads(to_json(given)), sort_keys=True)) if key else ""
            if key and (receipt := earlier_receipt(self.token, key, asked)):
                return _respond(status, receipt.answer, receipt.location, replayed=True)
            if prepare:
                given["prepared"] = prepare(self.actor, given["body"])
            if key:
                receipt = write_once(self.token, key, asked, lambda: _written(method(self, **given)))
                return _respond(status, receipt.answer, receipt.location)
            result = method(self, **given)
            return result if isinstance(result, HttpResponseBase) else _respond(status, *_written(result))

        return describe(method, name, body, query, answer, status, described)(handle)

    return decorate


def _idempotency_key(request: Request) -> str:
    key = request.headers.get("Idempotency-Key", "") if request.method == "POST" else ""
    if len(key) > 255 or not (key.isascii() and key.isprintable()):
        raise Refusal("invalid_request", "Idempotency-Key: it has up to 255 printable ASCII characters.")
    return key


def _written(result: Any) -> tuple[str, str]:
    answer, location = (result.answer, result.path) if isinstance(result, Located) else (result, "")
    return to_json(answer, by_alias=True).decode(), location


def _respond(status: int, text: str, location: str, *, replayed: bool = False) -> HttpResponse:
    headers = {"Location": location, "Idempotent-Replayed": "true" if replayed else ""}
    given = {name: value for name, value in headers.items() if value}
    return HttpResponse(text, status=status, content_type="application/json", headers=given)
