"""How each coding agent is run as a reviewer: on its user's own account, read-only, and with no tool but reading."""

import shlex
from typing import Literal, NamedTuple

Agent = Literal["claude", "codex", "gemini"]


class Recipe(NamedTuple):
    command: list[str]
    family: str
    env: list[str]  # passed on where they are set, as they would be in the user's shell


def _recipe(command: str, family: str, variables: str) -> Recipe:
    network = "HTTPS_PROXY https_proxy NO_PROXY no_proxy NODE_EXTRA_CA_CERTS"
    return Recipe(shlex.split(command), family, f"{variables} {network}".split())


RECIPES: dict[str, Recipe] = {
    "claude": _recipe(
        "claude --print --output-format json --tools Read,Grep,Glob --restricted --safe-mode --strict-mcp-config"
        " --no-session-persistence",
        "claude",
        "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL ANTHROPIC_MODEL CLAUDE_CODE_OAUTH_TOKEN"
        " CLAUDE_CONFIG_DIR CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY",
    ),
    "codex": _recipe(
        "codex exec --json --sandbox read-only --ephemeral --skip-git-repo-check --ignore-rules --disable hooks"
        " --disable apps --disable plugins --disable multi_agent -c project_doc_max_bytes=0 -c web_search=disabled -",
        "gpt",
        "CODEX_API_KEY CODEX_HOME OPENAI_API_KEY OPENAI_BASE_URL",
    ),
    "gemini": _recipe(
        "gemini --output-format json --approval-mode default --skip-trust --extensions none"
        " --allowed-mcp-server-names none --policy .gemini/only-reading.toml",
        "gemini",
        "GEMINI_API_KEY GEMINI_MODEL GOOGLE_GEMINI_BASE_URL GOOGLE_CLOUD_PROJECT",
    ),
}
# Settings that an agent takes only from a file. They go into its working folder.
FILES = {
    "gemini": {
        ".gemini/only-reading.toml": """
            [[rule]]
            toolName = "*"
            decision = "deny"
            priority = 998

            [[rule]]
            toolName = ["read_file", "list_directory", "grep_search", "glob"]
            decision = "allow"
            priority = 999
        """
    }
}
# What any of them would load from its working folder, at any depth and in any letter case.
LOADED = (
    *("claude.md", "claude.local.md", ".claude", ".mcp.json", "agents.md", "agents.override.md", ".agents", ".codex"),
    *("gemini.md", ".gemini", ".geminiignore", ".env", ".ignore", ".rgignore"),
)
