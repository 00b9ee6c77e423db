"""OpenAI's Chat Completions, which Ollama, llama.cpp and vLLM speak too."""

import json
from typing import Any

from reviews.reviewers.model.conversation import Call, Conversation, Tokens, Turn
from reviews.reviewers.model.endpoint import Endpoint

# What a server gave with a call of a tool, and wants back with its result.
_SENT_BACK = ("tool_calls", "reasoning_content", "reasoning", "reasoning_details")


def path(base: str) -> str:
    return f"{base}/chat/completions"


def headers(endpoint: Endpoint) -> dict[str, str]:
    return {
        "Authorization": endpoint.key and f"Bearer {endpoint.key}",
        "OpenAI-Organization": endpoint.variable("ORG_ID"),
        "OpenAI-Project": endpoint.variable("PROJECT_ID"),
    }


def write(endpoint: Endpoint, conversation: Conversation, rejected: set[str]) -> dict[str, Any]:
    messages: list[dict[str, Any]] = [{"role": "user", "content": f"{conversation.shared}\n\n{conversation.own}"}]
    for exchange in conversation.exchanges:
        messages.append(exchange.turn.message)
        for call, result in zip(exchange.turn.calls, exchange.results, strict=True):
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        if exchange.remark:
            messages.append({"role": "user", "content": exchange.remark})
    body: dict[str, Any] = {"model": endpoint.name, "messages": messages}
    if limit := endpoint.settings.max_output_tokens:
        # Some compatible servers ignore the newer name, and OpenAI's newer models refuse the older.
        body["max_completion_tokens" if endpoint.official or "max_tokens" in rejected else "max_tokens"] = limit
    if conversation.tools:
        body["tools"] = [
            {
                "type": "function",
                "function": {"name": tool.name, "description": tool.description, "parameters": tool.schema},
            }
            for tool in conversation.tools
        ]
        body["tool_choice"] = "auto" if conversation.may_call else "none"
    # Compatible servers hold every token to the schema, which leaves a model no way to call a tool.
    calling = conversation.tools and conversation.may_call and not endpoint.official
    if conversation.schema and "schema" not in rejected and not calling:
        schema = {"name": "report", "strict": True, "schema": conversation.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def read(answer: dict[str, Any]) -> Turn:
    choice = answer["choices"][0]
    message, reason = choice["message"], choice.get("finish_reason")
    text = message.get("content") or ""
    if not isinstance(text, str):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    calls = [
        Call(call.get("id") or "", call["function"]["name"], read_arguments(call["function"].get("arguments")))
        for call in message.get("tool_calls") or []
    ]
    kept = {key: message[key] for key in _SENT_BACK if message.get(key)}
    return Turn(
        text=text,
        message={"role": "assistant", "content": text, **kept},
        calls=calls,
        model=answer.get("model"),
        tokens=_tokens(answer.get("usage") or {}),
        refusal=str(message.get("refusal") or ("its content filter" if reason == "content_filter" else "")),
        cut_off="" if reason in (None, "", "stop", "eos", "eos_token", "end_turn", "tool_calls") else str(reason),
        may_truncate=answer.get("system_fingerprint") == "fp_ollama",
    )


def read_arguments(given: Any) -> Any:
    try:
        return json.loads(given) if given and isinstance(given, str) else given or {}
    except (ValueError, RecursionError):
        return None


def _tokens(usage: dict[str, Any]) -> Tokens | None:
    if not usage.get("prompt_tokens") or usage.get("completion_tokens") is None:
        return None
    details = usage.get("prompt_tokens_details") or {}
    read, written = (int(details.get(key) or 0) for key in ("cached_tokens", "cache_write_tokens"))
    return Tokens(int(usage["prompt_tokens"]), int(usage["completion_tokens"]), read, written)
