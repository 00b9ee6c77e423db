"""The manual's commands, settings and links are the product's."""

import pkgutil
import re
import shlex
import tomllib
from importlib import import_module

import pytest

from reviews.config import Config
from reviews.management import commands
from reviews.policies import load_policy
from tests.cli import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = [module.name for module in pkgutil.iter_modules(commands.__path__)]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def command_lines(page):
    """The arguments of each `review-ledger` command in a page's shell examples."""
    lines = [line for block in blocks(page, "(?:sh|console)") for line in block.replace("\\\n", " ").splitlines()]
    found = (re.search(r"(?:^|[ (])review-ledger ([^|<>);&]*)", line) for line in lines)
    return [shlex.split(command[1], comments=True) for command in found if command]


@each_page
def test_every_command_line_is_one_that_the_command_takes(page):
    for name, *arguments in command_lines(page):
        command = import_module(f"{commands.__name__}.{name}").Command()
        assert command.create_parser("review-ledger", name).parse_args(arguments)


def test_the_walk_through_runs_to_an_approval(cli, repo):
    repo.commit({"app.py": "print(1)\n"})
    repo.branch("topic")
    repo.commit({"app.py": "print(one)\n"})
    cli.cwd = repo.path
    printed = []
    for arguments in command_lines(ROOT / "docs" / "commands.md"):
        if arguments[0] == "resolve":
            repo.commit({"app.py": "print(2)\n"})
        printed.append(cli(*arguments, status=0 if printed else 3).stdout)
    assert "## Verdict: approved" in "".join(printed).replace("Approved", "approved")
    for arguments in command_lines(ROOT / "docs" / "policies.md"):
        assert "tiered" in cli(*arguments).stdout


@each_page
def test_every_toml_example_is_valid(page, tmp_path):
    for text in blocks(page, "toml"):
        settings = tomllib.loads(text)
        if settings.keys() <= Config.model_fields.keys():
            assert Config.model_validate(settings)
        else:
            (tmp_path / "example.toml").write_text(text)
            assert load_policy(str(tmp_path / "example.toml"))


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], anchor


def test_every_command_and_page_is_listed():
    assert [name for name in COMMANDS if f"`{name}`" not in (ROOT / "docs" / "commands.md").read_text()] == []
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
