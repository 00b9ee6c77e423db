"""The options, settings, paths and links that the manual names are the product's."""

import argparse
import json
import re
import tomllib

import pytest
from pydantic import BaseModel

from ledger.cli.catalogue import COMMANDS, parser_of
from reviews.config import Config
from reviews.policies import load_policy
from reviews.rules.policy.policy import Policy
from tests.cli import ROOT
from tests.manual.pages import PAGES, blocks, prose

each_page = pytest.mark.parametrize("page", PAGES)


def quoted(page):
    return [" ".join(code.split()) for code in re.findall(r"`([^`]+)`", prose(page))]


def options_of(parser):
    for action in parser._actions:
        yield from action.option_strings
        if isinstance(action, argparse._SubParsersAction):
            for inner in action.choices.values():
                yield from options_of(inner)


@each_page
def test_a_command_that_the_text_quotes_takes_those_options(page):
    for code in quoted(page):
        name = code.removeprefix("review-ledger ").split()[0]
        if name in COMMANDS:
            assert set(re.findall(r"--\w[\w-]*", code)) <= set(options_of(parser_of(name))), code


def test_the_defaults_of_serve_are_as_stated():
    (usage,) = [code for code in quoted("operations.md") if code.startswith("serve [")]
    defaults = vars(parser_of("serve").parse_args([]))
    stated = dict(re.findall(r"--(\w+) ([^]]+)", usage))
    assert stated == {name: str(defaults[name]) for name in ("host", "port", "workers", "threads")}


@each_page
def test_every_toml_and_json_example_is_valid(page, tmp_path):
    for text in blocks(page, "json"):
        assert json.loads(text)
    for text in blocks(page, "toml"):
        settings = tomllib.loads(text)
        if settings.keys() <= Config.model_fields.keys():
            assert Config.model_validate(settings)
        else:
            (tmp_path / "example.toml").write_text(text)
            assert load_policy(str(tmp_path / "example.toml"))


def keys_of(schema):
    tables = [schema, *schema["$defs"].values()]
    # `policy show tiered` is the reference for the keys of `[tiers]`.
    return {key for table in tables if table["title"] not in ("Tiers", "Size") for key in table.get("properties", ())}


@pytest.mark.parametrize("settings", [Config, Policy])
def test_every_setting_is_named(settings: type[BaseModel]):
    words = {word for page in PAGES.values() for word in re.findall(r"\w+", page.read_text())}
    assert keys_of(settings.model_json_schema()) - words == set()


@each_page
def test_every_link_and_path_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose(page)):
        target = PAGES[page].parent / path if path else PAGES[page]
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target.name), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], anchor
    for code in quoted(page):
        if re.fullmatch(r"(reviews|ledger|tests)/[\w/.]*", code):
            assert (ROOT / code).exists(), code
        elif re.fullmatch(r"(actions|rules|formats|queries)/[\w/]+\.py", code):
            assert (ROOT / "reviews" / code).exists(), code


def test_every_command_and_page_is_listed():
    assert [name for name in COMMANDS if name not in quoted("commands.md")] == []
    assert [
        page for page in PAGES if page != "README.md" and str(PAGES[page].relative_to(ROOT)) not in prose("README.md")
    ] == []
