"""Finding and reading policy files. This is the only code that knows the presets by name."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reviews.config import home, read_toml, typed_path
from reviews.errors import Refusal
from reviews.rules.policy.policy import Policy
from reviews.rules.values import explain, suggestion
from reviews.rules.vocabulary import SCANNER, ReviewerKind, Role

PRESETS = Path(__file__).parent / "presets"


def policy_files() -> dict[str, Path]:
    """Every policy that has a name. The operator's own file hides a preset of the same name."""
    own = sorted(path for path in (home() / "policies").glob("*") if path.suffix.lower() == ".toml")
    return {path.stem: path for path in [*sorted(PRESETS.glob("*.toml")), *own]}


def named_policy(name: str) -> Policy:
    """A policy by name alone, which is all that a page or a request may give."""
    return _load(_file_named(name))


def load_policy(name_or_file: str) -> Policy:
    if name_or_file in policy_files() or not (_looks_like_file(name_or_file) or typed_path(name_or_file).is_file()):
        return named_policy(name_or_file)
    return _load(typed_path(name_or_file))


def _looks_like_file(name: str) -> bool:
    return "/" in name or name.lower().endswith(".toml")


def _file_named(name: str) -> Path:
    files = policy_files()
    found = files.get(name) or files.get(name.lower())
    if not found:
        raise Refusal("unknown_policy", f"There is no policy named '{name}'.{suggestion(name, list(files))}")
    return found


def extended(own: dict[str, Any], where: str, default: str) -> Policy:
    """A table that is in no file of the operator's, on top of the policies that it names, or else of `default`."""
    extends = own.get("extends") or default
    names = [str(name) for name in (extends if isinstance(extends, list) else [extends])]
    merged: dict[str, Any] = {}
    for name in names:
        try:
            merged = _merge(merged, _read(_file_named(name), ()))
        except Refusal as refusal:
            raise Refusal("bad_policy", f"{where}: extends: {refusal}") from None
    return _checked(_merge(merged, own) | {"name": "+".join(names)[:100]}, where)


def _load(path: Path) -> Policy:
    return _checked({"name": path.stem} | _read(path, ()), str(path))


def _checked(table: dict[str, Any], path: str) -> Policy:
    try:
        policy = Policy.model_validate(table)
    except ValidationError as error:
        raise Refusal("bad_policy", f"{path}: {explain(error)}") from None
    for reviewer in policy.reviewers:
        if reviewer.kind is ReviewerKind.FILE:
            message = f"{path}: '{reviewer.name}' has the key 'file', which a policy cannot have."
            raise Refusal("bad_policy", message, usage="Use --report for a file.")
        if reviewer.tool:
            raise Refusal("bad_policy", f"{path}: name '{reviewer.tool}' in the list 'tools', not as a reviewer.")
        if reviewer.role is Role.SCAN or reviewer.name == SCANNER:
            raise Refusal("bad_policy", f"{path}: '{reviewer.name}' cannot be the scan, which the ledger runs itself.")
        if reviewer.role is Role.CHECK:
            raise Refusal("bad_policy", f"{path}: name the check command with the key 'check', not as a reviewer.")
    return policy


def _read(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    if path.resolve() in children:
        raise Refusal("bad_policy", f"{path}: the policy extends itself.")
    own = read_toml(path, "bad_policy")
    extends = own.get("extends", [])
    merged: dict[str, Any] = {}
    for parent in extends if isinstance(extends, list) else [extends]:
        inherited = _read(_parent_file(str(parent), path), (*children, path.resolve()))
        merged = _merge(merged, {key: value for key, value in inherited.items() if key not in ("name", "description")})
    return _merge(merged, own)


def _parent_file(name: str, child: Path) -> Path:
    if _looks_like_file(name):
        return child.parent / name
    try:
        parent = _file_named(name)
    except Refusal as refusal:
        raise Refusal("bad_policy", f"{child}: extends: {refusal}") from None
    preset = PRESETS / parent.name
    return preset if parent.resolve() == child.resolve() and preset.exists() else parent


def _merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key; lists and values replace."""
    return base | {
        key: _merge(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in over.items()
    }
