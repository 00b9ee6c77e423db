"""What is known about common analysers, which their reports do not say."""

import re
from collections.abc import Iterable

from reviews.formats.reports import spellings
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import SECURITY, Severity

_PYTHON = "*.py *.pyi *.ipynb"
_JAVASCRIPT = "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.vue"
_C = "*.c *.h *.cc *.cpp *.cxx *.hpp"
_SECRET_SCANNERS = "gitleaks trufflehog betterleaks"
_DEPENDENCY_SCANNERS = "trivy osv grype govulncheck"
_READERS = {
    "ruff": _PYTHON,
    "bandit pylint flake8 mypy pyright": "*.py *.pyi",
    "eslint oxlint biome": _JAVASCRIPT,
    "golangci gosec staticcheck govet": "*.go",
    "clippy": "*.rs",
    "rubocop brakeman": "*.rb *.rake",
    "shellcheck": "*.sh *.bash",
    "detekt ktlint": "*.kt *.kts",
    "checkstyle spotbugs": "*.java",
    "phpstan psalm": "*.php",
    "swiftlint": "*.swift",
    "cppcheck flawfinder": _C,
    # A scan for secrets or for known vulnerabilities is not reading.
    f"{_SECRET_SCANNERS} {_DEPENDENCY_SCANNERS}": "",
}
# Semgrep and CodeQL read the languages that they were given rules for, and their published rules' ids name them.
_RULE_LANGUAGES = {
    "python py": "*.py",
    "javascript typescript js": _JAVASCRIPT,
    "go": "*.go",
    "java": "*.java",
    "kotlin": "*.kt *.kts",
    "ruby rb": "*.rb",
    "php": "*.php",
    "csharp cs": "*.cs",
    "c cpp": _C,
    "rust": "*.rs",
    "scala": "*.scala",
    "swift": "*.swift",
}
_READS = {tool: globs.split() for tools, globs in _READERS.items() for tool in tools.split()}
_LANGUAGES = {name: globs.split() for names, globs in _RULE_LANGUAGES.items() for name in names.split()}
_SECURITY_TOOLS = f"bandit gosec brakeman flawfinder zizmor {_SECRET_SCANNERS} {_DEPENDENCY_SCANNERS}".split()
_SECURITY_RULE = re.compile(r"(?:^|[./])security[./]|^(?:CVE|CWE|GHSA)-")
_PACKAGE = re.compile(
    r"^Package: (\S+)"  # Trivy
    r"|^Package '(@?[^'@]+)@"  # osv-scanner
    r"|^Your code [^(\n]{1,80} (?:packages?|modules?) \(([^\s,)]+)"  # govulncheck
    r"|^A \w+ vulnerability in \S+ package: ([^\s,]+)|^The path \S+ reports (\S+) at version "  # Grype
)


def tool_key(name: str) -> str:
    """`ESLint 9.1` is `eslint`."""
    return re.split(r"[^a-z0-9]", name.lower(), maxsplit=1)[0]


def reads(tool: str, rules: Iterable[str] = ()) -> list[str] | None:
    """The globs that a tool can read, or None if that is not known."""
    if tool_key(tool) not in ("semgrep", "opengrep", "codeql"):
        return _READS.get(tool_key(tool))
    checks = (rule for rule in rules if not re.search(r"secret|diagnostics/", rule))
    named = {part for rule in checks for part in re.split(r"[./]", rule)[:-1]}
    return together(_LANGUAGES.get(name) for name in sorted(named))


def together(each: Iterable[list[str] | None]) -> list[str] | None:
    """What the tools that we know read between them, or None if we know none."""
    known = [globs for globs in each if globs is not None]
    return list(dict.fromkeys(glob for globs in known for glob in globs)) if known else None


def package_in(message: str) -> str:
    """The dependency that a scanner's message is about."""
    found = _PACKAGE.match(message[:500])
    return found[found.lastindex or 0] if found else ""


def as_meant(tool: str, observation: Observation) -> Observation:
    """The observation with what its tool takes for granted."""
    key, rule = tool_key(tool), observation.rule[:300]
    update: dict[str, object] = {}
    is_bandits = key in ("ruff", "flake8", "golangci") and re.fullmatch(r"S\d{3}|gosec", rule)
    if key in _SECURITY_TOOLS or is_bandits or observation.package or _SECURITY_RULE.search(rule):
        update["category"] = SECURITY
    if key in _SECRET_SCANNERS.split():
        update |= {"severity": Severity.BLOCKER, "severity_unknown": False}
    if observation.line and (observation.path or "").lower().endswith(".ipynb"):
        # Linters count lines within a cell, or within all the cells' code. Neither is a line of the file.
        detail = f"{observation.detail}\nThe tool says line {observation.line} of the notebook's code."
        update |= {"line": None, "end_line": None, "detail": detail.strip()}
    return observation.model_copy(update=update) if update else observation


def security_floor(score: float | None, word: str) -> Severity:
    """The least severity for a CVSS score, or for the word that some tools give in its place."""
    if score is None:
        return floor if (floor := spellings.SEVERITIES.get(word, Severity.NIT)).serious else Severity.NIT
    return Severity.BLOCKER if score >= 9 else Severity.MAJOR if score >= 7 else Severity.NIT
