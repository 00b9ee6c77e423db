"""The names that programs rely on, each as a line of text. A release keeps them in its `interface.txt`.

python -m tests.released.interface > tests/released/VERSION/interface.txt
"""

import argparse
import os

import django


def names():
    from drf_spectacular.generators import SchemaGenerator

    from ledger.cli.catalogue import COMMANDS, parser_of
    from reviews.config import Config
    from reviews.rules.policy.policy import Policy

    for name in COMMANDS:
        yield from _options(f"command {name}", parser_of(name))
    api = SchemaGenerator().get_schema(public=True)
    for path, methods in api["paths"].items():
        for method, operation in methods.items():
            route = f"route {method.upper()} {path}"
            yield route
            yield from (f"{route} {one['name']}" for one in operation.get("parameters", []) if one["in"] != "path")
    for name, shape in api["components"]["schemas"].items():
        yield from (f"api {name}.{field}" for field in [*shape.get("properties", []), *shape.get("enum", [])])
    for kind, shape in (("policy", Policy), ("config", Config)):
        schema = shape.model_json_schema()
        yield from _keys(kind, schema, schema["$defs"])


def _options(command, parser):
    yield command
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _options(f"{command} {name}", inner)
        elif action.help != argparse.SUPPRESS and action.dest != "help":
            for name in action.option_strings or [""]:
                yield from (f"{command} {name} {value}".replace("  ", " ").strip() for value in action.choices or [""])


def _keys(path, shape, named):
    shape = named[shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape
    yield path
    yield from (f"{path} = {value}" for value in shape.get("enum", []))
    for key, inner in shape.get("properties", {}).items():
        yield from _keys(f"{path}.{key}", inner, named)
    for inner in [*shape.get("anyOf", []), shape.get("items"), shape.get("additionalProperties")]:
        if isinstance(inner, dict):
            yield from _keys(path, inner, named)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    print(*sorted(set(names())), sep="\n")
