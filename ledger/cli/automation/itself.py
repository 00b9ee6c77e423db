"""Running another of our commands in a process of its own, for a caller whose standard streams are spoken for."""

import json
import os
import subprocess
import sys
from typing import Any

from reviews.errors import Refusal

# Without -P, a package named `ledger` in the repository under review would be run in our place.
COMMAND = [sys.executable, "-P", "-m", "ledger"]


def run_itself(*arguments: str, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    command, env = [*COMMAND, *arguments], os.environ | (env or {})
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", env=env)


def json_of(*arguments: str, env: dict[str, str] | None = None) -> dict[str, Any]:
    done = run_itself(*arguments, "--json", env=env)
    if not done.stdout.startswith("{"):
        raise Refusal("failed", f"`review-ledger {arguments[0]}` failed: {done.stderr.strip()[-500:]}")
    answer: dict[str, Any] = json.loads(done.stdout)
    if error := answer.get("error"):
        raise Refusal(error["code"], error["message"])
    return answer
