"""Set up a hook in this checkout: git's pre-commit or pre-push, or Claude Code's stop hook."""

import json
import shlex
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ledger.cli.automation.itself import COMMAND, json_of
from ledger.cli.terminal.screen import note, say
from reviews.errors import Refusal
from reviews.rules.text import decode
from reviews.sources.bases import Branches
from reviews.sources.checkout import Checkout, default_branch, find_checkout

_OURS = "ledger hook run"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["install", "run"], help="run is what the installed hook calls")
    parser.add_argument("hook", choices=["pre-commit", "pre-push", "stop"])


def run(options: Namespace) -> int:
    checkout, name = find_checkout(Path()), options.hook
    if options.action == "run":
        return {"pre-commit": _before_commit, "pre-push": _before_push, "stop": _before_stop}[name](checkout)
    command = shlex.join([*COMMAND, "hook", "run", name])
    file = _add_stop_hook(checkout, command) if name == "stop" else _add_git_hook(checkout, name, command)
    say(f"The {name} hook is in {file}.")
    return 0


def _add_git_hook(checkout: Checkout, name: str, command: str) -> Path:
    file = Path(checkout.work.text("rev-parse", "--path-format=absolute", "--git-path", f"hooks/{name}"))
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\nexec {command}\n")
        file.chmod(0o755)
    elif _OURS not in decode(file.read_bytes()):
        raise Refusal("exists", f"{file} is another hook, and is left as it is. Add this line to it: {command}")
    return file


def _add_stop_hook(checkout: Checkout, command: str) -> Path:
    file = (checkout.top or checkout.git_dir) / ".claude" / "settings.local.json"
    try:
        settings = json.loads(decode(file.read_bytes())) if file.exists() else {}
        hooks = settings.setdefault("hooks", {}).setdefault("Stop", [])
        if _OURS not in json.dumps(hooks):
            hooks.append({"hooks": [{"type": "command", "command": command}]})
    except (ValueError, AttributeError) as error:
        raise Refusal("bad_settings", f"{file} cannot be read, and is left as it is: {error}.") from None
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(settings, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    return file


def _before_commit(checkout: Checkout) -> int:
    return subprocess.run([*COMMAND, "review", "--staged"]).returncode


def _before_push(checkout: Checkout) -> int:
    """Reviews each branch that is pushed. Git gives the local ref and commit, then the remote's."""
    branches = Branches(checkout.work)
    upstream = branches.upstream(branches.default)
    for _, commit, ref, old in (line.rsplit(maxsplit=3) for line in sys.stdin if line.strip()):
        is_there = any(known and checkout.work.is_ancestor(commit, known) for known in (old, upstream))
        if not ref.startswith("refs/heads/") or not commit.strip("0") or is_there:
            continue
        review = [*COMMAND, "review", f"--head={commit}", f"--branch={ref.removeprefix('refs/heads/')}"]
        if status := subprocess.run(review, stdin=subprocess.DEVNULL).returncode:
            note("It is not approved, so it was not pushed. `git push --no-verify` pushes it all the same.")
            return status
    return 0


def _before_stop(checkout: Checkout) -> int:
    """Sends the agent back to work once. It is let go the second time, since a person may be needed."""
    if json.loads(sys.stdin.read().strip() or "{}").get("stop_hook_active"):
        return 0
    default = default_branch(checkout.work)[1]
    has_commits = default and not checkout.work.is_ancestor("HEAD", default)
    try:
        found, todo = json_of("review", "--dirty"), json_of("todo") if has_commits else {"items": [], "reasons": []}
    except Refusal as refusal:
        lines = [f"The review could not be made: {refusal.message} Tell your user."]
    else:
        items = [*(one for one in found["findings"] if one["proposed"] == "feature"), *todo["items"]]
        lines = [f"{one['path']}:{one['line']} {one['title']}. {one['fix']}".strip() for one in items]
        lines += [*found["gaps"], *todo["reasons"]]
    if lines:
        reason = "\n".join(["This work is not approved. Mend it, and run `review-ledger review`.", *lines[:30]])
        print(json.dumps({"decision": "block", "reason": reason}))
    return 0
