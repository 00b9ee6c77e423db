"""Model families. Two models of one family tend to make the same mistakes."""

import re

# The first match wins, since a derived model is often named after its base too.
_FAMILIES = {
    "claude": r"claude|anthropic",
    "deepseek": r"deepseek",
    "gpt": r"gpt|codex|^o\d\b|^openai$",
    "gemini": r"gemini|gemma",
    "qwen": r"qwen|qwq",
    "mistral": r"(mi[sx]|code|dev|magi|mini)s?tral",
    "llama": r"(?<!o)llama",
    "grok": r"grok",
    "kimi": r"kimi",
    "glm": r"\bglm",
    "phi": r"\bphi-?\d",
    "granite": r"granite",
    "smollm": r"smollm",
}


def family_of(model: str) -> str | None:
    name = model.lower().rpartition("/")[2]
    return next((family for family, pattern in _FAMILIES.items() if re.search(pattern, name)), None)


def same_family(one: str, other: str) -> bool:
    """Each may be a family, a model or its maker."""
    return (family_of(one) or one.lower()) == (family_of(other) or other.lower())
