"""What a worker would load and compile while its first round waits. The cluster does it once, before it forks."""

from importlib import import_module

from reviews.actions.forge import forge
from reviews.reviewers import dispatch
from reviews.reviewers.builtin.syntax import parse
from reviews.reviewers.commands.linters.catalogue import runnable_tools
from reviews.rules.changes.diff import FileDiff
from reviews.rules.changes.files import FileTable
from reviews.rules.changes.languages import LANGUAGES
from reviews.rules.text import decode
from reviews.rules.values import build_schemas


def warm_up() -> None:
    forge()
    for module in dispatch.IMPORTED_ON_USE:
        import_module(module)
    build_schemas()
    runnable_tools()
    decode(b"text")
    # A name that is of no kind is tried against every pattern.
    FileTable().kind_of(FileDiff("unknown", "unknown"))
    for language in LANGUAGES:
        if language.parser:
            parse("", language)
