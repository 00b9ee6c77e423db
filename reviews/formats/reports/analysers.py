"""What is known about common analysers, which their reports do not say."""

import re
from collections.abc import Iterable

from reviews.rules.vocabulary import SECURITY

_PYTHON = "*.py *.pyi *.ipynb"
_JAVASCRIPT = "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.vue"
_READERS = {
    "ruff bandit pylint flake8 mypy pyright": _PYTHON,
    "eslint oxlint biome": _JAVASCRIPT,
    "golangci gosec staticcheck govet govulncheck": "*.go",
    "clippy": "*.rs",
    "rubocop brakeman": "*.rb *.rake",
    "shellcheck": "*.sh *.bash",
    "detekt ktlint": "*.kt *.kts",
    "checkstyle spotbugs": "*.java",
    "phpstan psalm": "*.php",
    "swiftlint": "*.swift",
    "cppcheck flawfinder": "*.c *.h *.cc *.cpp *.cxx *.hpp",
    # A scan for secrets is not reading.
    "gitleaks trufflehog": "",
}
_READS = {tool: globs.split() for tools, globs in _READERS.items() for tool in tools.split()}
_SECURITY_TOOLS = ("bandit", "gosec", "govulncheck", "brakeman", "flawfinder", "gitleaks", "trufflehog")


def tool_key(name: str) -> str:
    """`ESLint 9.1` is `eslint`."""
    return re.split(r"[^a-z0-9]", name.lower(), maxsplit=1)[0]


def reads(tools: Iterable[str]) -> list[str] | None:
    """The globs that these tools can read, or None if any of them is unknown."""
    keys = [tool_key(tool) for tool in tools]
    if not keys or any(key not in _READS for key in keys):
        return None
    return list(dict.fromkeys(glob for key in keys for glob in _READS[key]))


def category(tool: str, rule: str) -> str:
    key = tool_key(tool)
    is_security_rule = re.fullmatch(r"S\d{3}", rule) if key in ("ruff", "flake8") else rule.startswith("security/")
    return SECURITY if is_security_rule or key in _SECURITY_TOOLS else ""
