"""What is known about each common linter, read from catalogue.toml."""

import re
import tomllib
from functools import cache
from pathlib import Path

from pydantic import Field

from reviews.rules.values import Setting


class Tool(Setting):
    name: str
    names: list[str] = Field([], description="Other programs that behave alike.")
    launcher: bool = Field(False, description="It is no linter, and starts one.")
    settings: list[str] = Field([], description="Patterns of its settings and ignore files, in any folder.")
    sections: dict[str, list[str]] = Field({}, description="Its keys in a file that it shares with other tools.")
    options: list[str] = Field([], description="Beside --config, the options that name its settings.")
    suppression: str = Field("", description="A regular expression for a comment that hides results.")
    blinding: str = Field("", description="The same for one that hides a whole file from every rule.")
    subcommands: list[str] = []
    lists_files: str = Field("", description="An option that makes it print the paths of the files that it reads.")
    cache: str = Field("", description="Names its cache, which holds paths and so cannot be shared between copies.")
    unsuppressed: str = Field("", description="What takes a suppression's place, where spoiling it would not compile.")

    # These are for a tool that a policy can name in `tools`.
    command: str = Field("", description="`{files}` stands for the changed files, and `{settings}` for its settings.")
    detect: list[str] = Field([], description="Files at the top of a repository that show that it uses the tool.")
    default_settings: str = ""
    reads: list[str] | None = None
    runs_code: bool = Field(
        True, description="It runs the repository's code: a plugin, a build script or its settings."
    )
    install: str = ""
    borrows: str = Field("", description="An untracked folder of the checkout that holds the tool and its plugins.")
    listing: str = Field("", description="A shell command that prints the files that it has read.")
    both_streams: bool = Field(False, description="Its report is on standard error too.")
    grades: bool = Field(True, description="False where it gives no severities, and all that it says is a major.")
    gives_up: str = Field("", description="A regular expression for output which shows that it stopped early.")


@cache
def _by_name() -> dict[str, Tool]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    tools = [Tool(name=name, **table) for name, table in tables.items()]
    return {name: tool for tool in tools for name in (tool.name, *tool.names)}


def runnable_tools() -> dict[str, Tool]:
    return {tool.name: tool for tool in _by_name().values() if tool.command}


def find_tool(word: str) -> Tool | None:
    """By a program, a package or a report's name for it: `bin/eslint.js`, `ruff@0.17` or `Semgrep OSS`."""
    name = re.match(r"[\w-]*", word.rpartition("/")[2].lower())
    return _by_name().get(name[0]) if name else None
