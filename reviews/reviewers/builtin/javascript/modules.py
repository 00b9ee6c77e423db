"""JavaScript and TypeScript modules: what a file imports, and where an import leads."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache

from reviews.reviewers.builtin.syntax import arguments, enclosing, field, find, first_line, parse, text
from reviews.rules.changes.languages import COMPONENT, SCRIPTS, TYPESCRIPT, language_of

_SUFFIXES = [*(suffix for language in SCRIPTS for suffix in language.suffixes.split()), ".json"]
# TypeScript imports a file by the name that it has once it is compiled.
_SOURCES = {".js": (".ts", ".tsx", ".jsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_LOADERS = re.compile(r"require|import|require\.resolve|(jest|vi)\.(requireActual|importActual)")
_MARKUP = re.compile(r"(?:\A|</script>).*?(?:<script\b[^>]*>|\Z)", re.DOTALL)
_SETTINGS = ("tsconfig.json", "tsconfig.app.json", "tsconfig.base.json", "jsconfig.json")

Aliases = list[tuple[str, str]]  # a pattern with at most one `*`, and the path that it stands for


def imports_of(path: str, code: str) -> Iterator[tuple[int, str]]:
    """Each import's line and name. One inside `try` is optional, and is left out."""
    language = language_of(path) or TYPESCRIPT
    if language is COMPONENT:
        language = TYPESCRIPT
        code = code if path.endswith(".astro") else _MARKUP.sub(lambda markup: "\n" * markup[0].count("\n"), code)
    statements = ("import_statement", "export_statement", "import_require_clause", "call_expression")
    for node in find(parse(code, language), *statements):
        name = field(node, "source")
        if node.type == "call_expression" and _LOADERS.fullmatch(text(field(node, "function"))):
            attempt = enclosing(node, "try_statement")
            name = None if field(attempt, "handler") else next(iter(arguments(node)), None)
        if name and name.type in ("string", "template_string") and "${" not in text(name):
            yield first_line(name), text(name)[1:-1].partition("?")[0]


def names_for(path: str) -> set[str]:
    """The words of which an import of this file holds at least one."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0] or name
    return {stem, posixpath.basename(folder) or stem} if stem == "index" else {stem}


class Resolver:
    """Follows imports among the files of one revision. `read_settings` gives a tsconfig.json as plain JSON."""

    def __init__(self, paths: set[str], read_settings: Callable[[str], str]) -> None:
        self.paths, self._read_settings = paths, read_settings
        self._aliases = cache(self._aliases_in)

    def find(self, name: str, importer: str, like: str = ".d.ts") -> str | None:
        """Declarations of types count only in place of a file `like` them: they cannot stand in for code."""
        for place in self._places(name, posixpath.dirname(importer)):
            stem, suffix = posixpath.splitext(place)
            suffixes = [*_SUFFIXES, *([".d.ts"] if like.endswith(".ts") else [])]
            candidates = (
                place,
                *(stem + source for source in _SOURCES.get(suffix, ())),
                *(place + suffix for suffix in suffixes),
                *(posixpath.normpath(f"{place}/index{suffix}") for suffix in suffixes),
                # React Native picks among `.ios.js` and its kin, and a folder's package.json names its entry.
                *(f"{place}.{system}{suffix}" for system in ("ios", "native", "web") for suffix in _SUFFIXES),
                posixpath.normpath(f"{place}/package.json"),
            )
            if found := next((path for path in candidates if path in self.paths), None):
                return found
        return None

    def _places(self, name: str, folder: str) -> Iterator[str]:
        if name.partition("/")[0] in (".", ".."):
            yield posixpath.normpath(posixpath.join(folder, name))
            return
        for pattern, target in self._aliases(folder):
            if found := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)"), name):
                yield posixpath.normpath(target.replace("*", found[found.lastindex or 0]))

    def _aliases_in(self, folder: str) -> Aliases:
        """From the settings of this folder and those above it, and then the usual `@/` and `~/` for `src/`."""
        aliases = [alias for name in _SETTINGS for alias in self._declared(posixpath.join(folder, name))]
        if posixpath.join(folder, "package.json") in self.paths:
            aliases += [(pattern, posixpath.join(folder, "src/*")) for pattern in ("@/*", "~/*")]
        return aliases + (self._aliases(posixpath.dirname(folder)) if folder else [])

    def _declared(self, path: str) -> Aliases:
        if path not in self.paths:
            return []
        try:
            options = json.loads(self._read_settings(path)).get("compilerOptions", {})
            root = posixpath.join(posixpath.dirname(path), options.get("baseUrl", ""))
            paths = options.get("paths", {}) | ({"*": ["*"]} if "baseUrl" in options else {})
            return [(pattern, posixpath.join(root, target)) for pattern in paths for target in paths[pattern]]
        except (ValueError, TypeError, AttributeError, RecursionError):
            return []  # the compiler cannot follow its aliases either
