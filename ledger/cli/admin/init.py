"""Look at this repository, say what can review it, and write its .review-ledger.toml."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from reviews.errors import Refusal
from reviews.reviewers.builtin.languages import READ
from reviews.reviewers.commands.linters.catalogue import Tool, runnable_tools
from reviews.reviewers.commands.linters.tools import program_of, settings_among
from reviews.rules.changes.languages import language_of
from reviews.rules.globs import matches
from reviews.rules.policy.policy import SETTINGS_FILE
from reviews.rules.text import counted, decode
from reviews.sources.checkout import find_checkout

_EXAMPLES = """
# A rule that does not fit here. Its findings stay on the record.
# [[ignore]]
# rule = "S301"
# paths = ["cache/**"]
# reason = "It only loads what we wrote ourselves."

# What models and people should know about some files.
# [[paths]]
# match = ["billing/**"]
# brief = "Amounts are whole cents."
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="write the file without asking")


def run(options: Namespace) -> None:
    checkout = find_checkout(Path())
    if not (top := checkout.top):
        raise Refusal("not_a_repository", f"{checkout.name} is bare, so it has no place for {SETTINGS_FILE}.")
    listing = checkout.work.run("-C", str(top), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    paths = listing.decode(errors="replace").split("\0")[:-1]
    used = {tool.name: (tool, sign) for tool in runnable_tools().values() if (sign := _sign_of(tool, top, paths))}
    ready = [tool for tool, _ in used.values() if program_of(tool, top)]
    _print_languages(paths, ready)
    for tool, sign in used.values():
        state = "will run" if tool in ready else f"is not installed. To get it: {tool.install}"
        print(f"{tool.name} is set up by {sign}, and {state}{'' if tool not in ready else _runs_code(tool)}")
    file = top / SETTINGS_FILE
    if file.exists() or file.is_symlink():
        raise Refusal("exists", f"{file} is there already, and is left as it is.")
    text = f'extends = "team"\ntools = {json.dumps([tool.name for tool in ready])}\n'
    missing = [name for name, (tool, _) in used.items() if tool not in ready]
    text += f"# Set up here too, and not installed: {', '.join(missing)}\n" if missing else ""
    print(f"\n{text}")
    if not options.yes and not (sys.stdin.isatty() and input(f"Write {SETTINGS_FILE}? [y/N] ").lower().startswith("y")):
        raise Refusal("not_confirmed", "Nothing was written. To write it without being asked, add --yes.")
    file.write_text(text + _EXAMPLES, encoding="utf-8")
    print(f"Wrote {SETTINGS_FILE}. It is read from the base, so it applies once it is on the default branch.")


def _runs_code(tool: Tool) -> str:
    return ". It can run this repository's code." if tool.runs_code else "."


def _sign_of(tool: Tool, top: Path, paths: list[str]) -> str:
    """The file that shows that the repository uses the tool."""
    if not any(matches(path, tool.reads or ["*"]) for path in paths):
        return ""
    for name, keys in tool.sections.items():
        text = decode((top / name).read_bytes()) if (top / name).is_file() else ""
        if f"[{keys[0]}]" in text or f'"{keys[0]}"' in text:
            return name
    return settings_among(tool, paths)


def _print_languages(paths: list[str], tools: list[Tool]) -> None:
    languages = {path: language for path in paths if (language := language_of(path))}
    for language, count in Counter(languages.values()).most_common():
        example = next(path for path, its in languages.items() if its is language)
        readers = ["the builtins"] * (language in READ) + [t.name for t in tools if matches(example, t.reads or [])]
        said = f"read by {', '.join(readers)}" if readers else "unread, until a model or a linter reads it"
        print(f"{language.name}: {counted(count, 'file')}, {said}")
