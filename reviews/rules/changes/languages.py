"""The one registry of programming languages."""

import posixpath
import re
from typing import NamedTuple

from reviews.rules.globs import matches


class Language(NamedTuple):
    name: str
    suffixes: str
    comment: str = "//"  # starts a comment that runs to the end of its line
    tests: str = ""  # names of test files, beyond those that all languages share
    parser: str = ""  # a tree-sitter grammar, as `module.function`
    names: str = ""  # globs, for files that no suffix marks

    @property
    def globs(self) -> list[str]:
        return [*(f"*{suffix}" for suffix in self.suffixes.split()), *self.names.split()]


PYTHON = Language("Python", ".py .pyi .pyw .ipynb", "#", "tests.py conftest.py", "tree_sitter_python.language")
JAVASCRIPT = Language("JavaScript", ".js .jsx .mjs .cjs", parser="tree_sitter_javascript.language")
TYPESCRIPT = Language("TypeScript", ".ts .mts .cts", parser="tree_sitter_typescript.language_typescript")
TSX = Language("TSX", ".tsx", parser="tree_sitter_typescript.language_tsx")
GO = Language("Go", ".go", parser="tree_sitter_go.language")
JAVA = Language("Java", ".java", parser="tree_sitter_java.language")
COMPONENT = Language("Vue, Svelte or Astro", ".vue .svelte .astro")
SHELL = Language("Shell", ".sh .bash .zsh", "#", parser="tree_sitter_bash.language")
DOCKERFILE = Language(
    "Dockerfile",
    ".dockerfile",
    "#",
    names="Dockerfile Dockerfile[._-]* Containerfile Containerfile[._-]* !*.dockerignore !*.md",
)
WORKFLOW = Language(
    "Workflow",
    "",
    "#",
    names="**/.github/workflows/*.y*ml **/.gitea/workflows/*.y*ml **/.forgejo/workflows/*.y*ml action.yml action.yaml",
)
GITLAB_CI = Language("GitLab CI", "", "#", names="*.gitlab-ci.yml")
SCRIPTS = (JAVASCRIPT, TYPESCRIPT, TSX, COMPONENT)

LANGUAGES = (
    PYTHON,
    *SCRIPTS,
    SHELL,
    DOCKERFILE,
    WORKFLOW,
    GITLAB_CI,
    Language("Batch", ".bat .cmd", "REM"),
    Language("C", ".c .h"),
    Language("C#", ".cs"),
    Language("C++", ".cc .cpp .cxx .hh .hpp"),
    Language("Dart", ".dart"),
    Language("Elixir", ".ex .exs", "#"),
    GO,
    Language("Groovy", ".groovy .gradle"),
    JAVA,
    Language("Kotlin", ".kt .kts"),
    Language("Lua", ".lua", "--"),
    Language("Perl", ".pl .pm", "#"),
    Language("PHP", ".php"),
    Language("PowerShell", ".ps1 .psm1", "#"),
    Language("Ruby", ".rb", "#"),
    Language("Rust", ".rs"),
    Language("Scala", ".scala"),
    Language("SQL", ".sql", "--"),
    Language("Swift", ".swift"),
    Language("Terraform", ".tf", "#"),
    Language("Visual Basic", ".vb", "'"),
)

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}
_BY_FIRST_LINE = {PYTHON: re.compile(r"#!.*\b(python[\d.]*|uv run)\b"), SHELL: re.compile(r"#!.*\b(ba|z|da)?sh\b")}


def language_of(path: str, text: str = "") -> Language | None:
    """By its suffix or its name. A script that has no suffix is known by its first line."""
    suffix = posixpath.splitext(path)[1].lower()
    known = _BY_SUFFIX.get(suffix) or next((one for one in LANGUAGES if matches(path, one.names.split())), None)
    if known or suffix:
        return known
    return next((language for language, first_line in _BY_FIRST_LINE.items() if first_line.match(text)), None)
