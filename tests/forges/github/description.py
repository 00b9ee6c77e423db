"""Holding requests and answers against GitHub's OpenAPI description, where GITHUB_OPENAPI names that file."""

import json
import os
from functools import cache
from pathlib import Path

from jsonschema import Draft4Validator
from jsonschema.exceptions import best_match

ABSENT = "GITHUB_OPENAPI does not name GitHub's OpenAPI description (generated/api.github.com.json of @octokit/openapi)"


def available():
    return bool(os.environ.get("GITHUB_OPENAPI"))


@cache
def _description():
    return json.loads(Path(os.environ["GITHUB_OPENAPI"]).read_bytes(), object_hook=_with_null)


def _with_null(schema):
    """OpenAPI 3.0 says `nullable` where JSON Schema lists the type."""
    if schema.get("nullable") is True:
        return {"anyOf": [{"type": "null"}, {key: value for key, value in schema.items() if key != "nullable"}]}
    return schema


def _followed(part):
    while "$ref" in part:
        _, *steps = part["$ref"].split("/")
        part = _description()
        for step in steps:
            part = part[step]
    return part


def _misfit(schema, value):
    if isinstance(value, dict) and isinstance(value.get("head"), dict) and value["head"]["repo"] is None:
        # GitHub sends null for a deleted fork, though its description says otherwise.
        value = value | {"head": value["head"] | {"repo": value["base"]["repo"]}}
    error = best_match(Draft4Validator(schema | {"components": _description()["components"]}).iter_errors(value))
    return [f"{error.json_path}: {error.message[:300]}"] if error else []


def misfits(verb, route, query, body, status, answer):
    operation = _description()["paths"].get(route, {}).get(verb.lower())
    if operation is None:
        return [f"GitHub has no {verb} {route}"]
    parameters = {one["name"]: one for one in map(_followed, operation.get("parameters", []))}
    found = [f"unknown parameter {name}" for name in query if name not in parameters]
    for name in query.keys() & parameters.keys():
        found += _misfit(parameters[name]["schema"], int(query[name]) if "page" in name else query[name])
    if body is not None:
        schema = _followed(operation["requestBody"]["content"]["application/json"]["schema"])
        known = schema.get("anyOf", [schema])[-1].get("properties", {})
        found += _misfit(schema, body) + [f"unknown field {name}" for name in body if name not in known]
    if status < 300 and str(status) not in operation["responses"]:
        found.append(f"undescribed status {status}")
    elif status < 300 and answer is not None:
        found += _misfit(
            _followed(operation["responses"][str(status)])["content"]["application/json"]["schema"], answer
        )
    return [f"{verb} {route}: {fault}" for fault in found]
