"""Who is running this command: a coding agent, a person at a terminal, or a script."""

import os
import re

from reviews.errors import Refusal
from reviews.rules.vocabulary import ActorKind

# What each agent sets for the commands that it runs. Those that an editor also sets in a person's terminal, such as
# CURSOR_TRACE_ID, and those that people set themselves, such as COPILOT_MODEL, are left out.
AGENT_VARIABLES = {
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "codex",
    "CODEX_CI": "codex",
    "CURSOR_AGENT": "cursor",
    "GEMINI_CLI": "gemini-cli",
    "QWEN_CODE": "qwen-code",
    "COPILOT_CLI": "copilot",
    "OPENCODE": "opencode",
    "CLINE_ACTIVE": "cline",
    "GOOSE_TERMINAL": "goose",
    "AUGMENT_AGENT": "augment",
    "ANTIGRAVITY_AGENT": "antigravity",
    "AMP_CURRENT_THREAD_ID": "amp",
    "CLAUDECODE": "claude-code",
    "AI_AGENT": "agent",
}


def calling_agent() -> tuple[str, str] | None:
    """Its name, and the variable that gave it away."""
    if name := os.environ.get("REVIEW_LEDGER_AGENT", "").strip():
        if not re.fullmatch(r"[\w.@+-]{1,150}", name):
            raise Refusal("bad_environment", "REVIEW_LEDGER_AGENT is a name of letters, digits and the signs @.+-_")
        return name, "REVIEW_LEDGER_AGENT"
    return next(((name, variable) for variable, name in AGENT_VARIABLES.items() if _is_on(variable)), None)


def calling_kind() -> ActorKind:
    if calling_agent():
        return ActorKind.AGENT
    # Some CI services give their jobs a terminal.
    return ActorKind.PERSON if os.isatty(0) and not _is_on("CI") else ActorKind.SCRIPT


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false")
