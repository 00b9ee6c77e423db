"""The OpenAPI description of one operation, from its docstring and its pydantic shapes."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse, extend_schema
from pydantic import BaseModel

from reviews.api.http import problems

_REFUSALS = {
    400: "The request is unsound. `detail` names the field or the cause.",
    401: "The token is missing, unknown, expired or revoked.",
    403: "The caller's role does not allow it.",
    404: "It does not exist, or the caller has no role in its repository.",
    409: "The ledger's present state rules it out.",
    413: "It is over a limit, which `detail` names.",
    422: "The Idempotency-Key was used for another request.",
    429: "Too many requests. `Retry-After` says how long to wait.",
    503: "The database or GitHub cannot be used just now. Try again.",
}
_IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    {"type": "string", "maxLength": 255, "pattern": "^[ -~]*$"},
    OpenApiParameter.HEADER,
    description="For 24 hours, the same request with the same key and token is answered again and not done again.",
)


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "reviews.api.http.endpoint.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From `review-ledger token create NAME`."}


def describe(
    method: Callable[..., Any],
    name: str,
    body: type[BaseModel] | None,
    query: type[BaseModel] | None,
    answer: type[BaseModel] | Mapping[str, Any],
    status: int,
    more: dict[str, Any],
) -> Callable[[Any], Any]:
    summary, _, description = (inspect.getdoc(method) or "").partition("\n")
    forms = answer if isinstance(answer, Mapping) else {"application/json": answer}
    responses = {(status, media): OpenApiResponse(shape, "Done.") for media, shape in forms.items()}
    responses |= {
        (code, problems.MEDIA_TYPE): OpenApiResponse(problems.Problem, meaning)
        for code, meaning in _REFUSALS.items()
        if method.__name__ != "get" or code not in (413, 422)
    }
    described = {
        "operation_id": name,
        "summary": summary,
        "description": description.strip() or summary,
        "tags": [method.__module__.rpartition(".")[2].replace("_", " ")],
        "parameters": [*(_parameters(query) if query else ()), *[_IDEMPOTENCY_KEY] * (method.__name__ == "post")],
        "request": body,
        "responses": responses,
    }
    return extend_schema(**described | more)  # type: ignore[arg-type]


def examples(**bodies: Any) -> list[OpenApiExample]:
    """Request bodies, by name."""
    return [OpenApiExample(name.replace("_", " "), body, request_only=True) for name, body in bodies.items()]


def _parameters(query: type[BaseModel]) -> Iterator[OpenApiParameter]:
    schema = query.model_json_schema()
    for name, field in schema["properties"].items():
        # A query cannot say null: it leaves the parameter out.
        shape = next((one for one in field.get("anyOf", ()) if one.get("type") != "null"), field)
        if "$ref" in shape:
            shape = schema["$defs"][shape["$ref"].rpartition("/")[2]]
        kept = {key: value for key, value in shape.items() if key not in ("title", "description") and value is not None}
        required = name in schema.get("required", ())
        yield OpenApiParameter(name, kept, required=required, description=field.get("description", ""))
