"""The names that `from … import *` brings in, without which no name in its file can be called undefined."""

from importlib import import_module

from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.python.modules import has_computed_names, locate, star_modules, top_level_names
from reviews.reviewers.builtin.source import Source

# Modules of the standard library that are harmless to load, and are often imported whole.
_STANDARD = "collections ctypes datetime decimal enum functools itertools math os os.path random re string time typing"
_MOST_MODULES = 50


def star_names(change: Change, source: Source) -> tuple[set[str], bool]:
    """The names that are known, and whether those are all of them."""
    revision, paths = (change.head, change.paths) if source in change.python else (change.base, change.base_paths)
    names: set[str] = set()
    pending, seen, is_complete = [source], {source.path}, True
    while pending:
        importer = pending.pop()
        for module in star_modules(importer):
            path = locate(module, importer.path, paths)
            if module in _STANDARD.split():
                names.update(dir(import_module(module)))
            elif not path or len(seen) > _MOST_MODULES:
                is_complete = False
            elif path not in seen:
                seen.add(path)
                found = change.read(revision, [path]).get(path)
                # A package's `__all__` may name its modules.
                is_complete &= bool(found and not has_computed_names(found) and not path.endswith("__init__.py"))
                names |= top_level_names(found) if found else set()
                pending += [found] if found else []
    return names, is_complete
