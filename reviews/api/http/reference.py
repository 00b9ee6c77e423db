"""The OpenAPI description and its page. They hold nothing of the ledger's, so they need no token."""

import json
from collections import defaultdict
from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html, format_html_join
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator

Json = dict[str, Any]


@cache
def openapi_text() -> str:
    return json.dumps(SchemaGenerator().get_schema(public=True), indent=1)


@login_not_required
@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return HttpResponse(openapi_text(), content_type="application/json")


@login_not_required
@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    """Rendered here, with a link for each nested shape: Swagger UI stalls when it unfolds the round record."""
    description, topics = json.loads(openapi_text()), defaultdict(list)
    shapes = description["components"]["schemas"]
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            topics[operation["tags"][0]].append(_operation(operation, shapes) | {"method": method, "path": path})
    named = [
        {"name": name, "description": shape.get("description"), "type": _type(shape), "fields": _fields(shape)}
        for name, shape in shapes.items()
    ]
    return render(request, "api/reference.html", {"topics": sorted(topics.items()), "shapes": named})


def _operation(operation: Json, shapes: Json) -> Json:
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    status, answer = min(operation["responses"].items())
    asked = [one for one in operation.get("parameters", ()) if one["in"] == "query"]
    return operation | {
        "query": [_field(one["name"], one["schema"] | one, one.get("required", False)) for one in asked],
        "body": _fields(shapes.get(_name(body.get("schema", {})), {})),
        "examples": {name: json.dumps(one["value"], indent=2) for name, one in body.get("examples", {}).items()},
        "status": status,
        "answers": {media: _type(form["schema"]) for media, form in answer["content"].items()},
    }


def _fields(shape: Json) -> list[Json]:
    return [_field(name, one, name in shape.get("required", ())) for name, one in shape.get("properties", {}).items()]


def _field(name: str, shape: Json, required: bool) -> Json:
    return {"name": name, "type": _type(shape), "required": required, "description": shape.get("description", "")}


def _type(shape: Json) -> str:
    if name := _name(shape):
        return format_html('<a href="#{0}">{0}</a>', name)
    if choices := [_type(one) for one in shape.get("anyOf", ())] or shape.get("enum"):
        return format_html_join(" | ", "{}", ((one,) for one in choices))
    if "items" in shape:
        return format_html("[{}]", _type(shape["items"]))
    if values := isinstance(shape.get("additionalProperties"), dict) and shape["additionalProperties"]:
        return format_html("{{key: {}}}", _type(values))
    return str(shape.get("format") or shape.get("type", "any"))


def _name(shape: Json) -> str:
    return str(shape.get("$ref", "").rpartition("/")[2])
