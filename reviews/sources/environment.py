"""The environment of every git call, in which the user's own variables and settings cannot change what is reviewed."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from reviews.config import home

# Any other variable of git's is dropped: some are set inside hooks, and some change what a path or a diff means.
_KEPT = re.compile(
    r"GIT_(SSL_\w+|SSH\w*|HTTP_\w+|PROXY_\w+|ASKPASS|EXEC_PATH|(AUTHOR|COMMITTER)_\w+|CEILING_DIRECTORIES"
    r"|DISCOVERY_ACROSS_FILESYSTEM|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+))"
)
_FIXED = {
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# The user's settings are still read, for proxies, certificates and `safe.directory`. These put git's defaults back.
PLAIN_SETTINGS = (
    ("attr.tree", ""),
    ("color.diff", "false"),
    ("color.grep", "false"),
    ("color.ui", "false"),
    ("core.attributesFile", os.devnull),
    ("core.bigFileThreshold", "512m"),
    ("core.quotePath", "true"),
    ("diff.default.binary", "auto"),
    ("diff.indentHeuristic", "true"),
    ("diff.suppressBlankEmpty", "false"),
    ("grep.column", "false"),
    ("grep.fullName", "false"),
    ("grep.lineNumber", "false"),
    ("grep.patternType", "basic"),
    ("i18n.logOutputEncoding", "UTF-8"),
    ("log.showSignature", "false"),
    ("submodule.recurse", "false"),
)


def git_environment(settings: Sequence[tuple[str, str]] = PLAIN_SETTINGS) -> dict[str, str]:
    """`settings` win over all of the user's."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or _KEPT.fullmatch(name)}
    theirs = int(count) if (count := kept.get("GIT_CONFIG_COUNT", "")).isdecimal() else 0
    for at, (key, value) in enumerate(settings, theirs):
        kept |= {f"GIT_CONFIG_KEY_{at}": key, f"GIT_CONFIG_VALUE_{at}": value}
    return kept | _FIXED | {"GIT_CONFIG_COUNT": str(theirs + len(settings))}


_opened: set[Path] = set()


def vouching_options(folder: Path) -> list[str]:
    """Let git into a mirror, or into the `.git` of a work tree that the user's own settings let it into.

    `safe.directory` and `safe.bareRepository` would refuse both. They go on holding for every other folder.
    """
    is_mirror = folder.suffix in (".git", ".new") and folder.parent == home() / "mirrors"
    if not (is_mirror or (folder.name == ".git" and _opens(folder))):
        return []
    return ["-c", "safe.bareRepository=all", *([] if is_mirror else ["-c", f"safe.directory={folder.resolve()}"])]


def _opens(git_dir: Path) -> bool:
    if git_dir not in _opened:
        asking = ["git", "-C", str(git_dir.parent), "rev-parse", "--git-dir"]
        if subprocess.run(asking, env=git_environment(), capture_output=True, check=False).stdout == b".git\n":
            _opened.add(git_dir)
    return git_dir in _opened
