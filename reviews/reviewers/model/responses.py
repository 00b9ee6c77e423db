"""OpenAI's Responses, the only protocol in which its reasoning models can call tools."""

from typing import Any

from reviews.reviewers.model.chat_completions import headers, read_arguments
from reviews.reviewers.model.conversation import Call, Conversation, Tokens, Turn
from reviews.reviewers.model.endpoint import Endpoint

__all__ = ["headers", "path", "read", "write"]


def path(base: str) -> str:
    return f"{base}/responses"


def write(endpoint: Endpoint, conversation: Conversation, rejected: set[str]) -> dict[str, Any]:
    items: list[dict[str, Any]] = [{"role": "user", "content": f"{conversation.shared}\n\n{conversation.own}"}]
    for exchange in conversation.exchanges:
        items += exchange.turn.message["output"]
        for call, result in zip(exchange.turn.calls, exchange.results, strict=True):
            items.append({"type": "function_call_output", "call_id": call.id, "output": result})
        if exchange.remark:
            items.append({"role": "user", "content": exchange.remark})
    # Nothing is kept at the provider, so the model's reasoning has to come here and go back.
    body = {"model": endpoint.name, "input": items, "store": False, "include": ["reasoning.encrypted_content"]}
    if limit := endpoint.settings.max_output_tokens:
        body["max_output_tokens"] = limit
    if conversation.tools:
        body["tools"] = [
            {"type": "function", "name": t.name, "description": t.description, "parameters": t.schema, "strict": False}
            for t in conversation.tools
        ]
        body["tool_choice"] = "auto" if conversation.may_call else "none"
    if conversation.schema and "schema" not in rejected:
        form = {"type": "json_schema", "name": "report", "strict": True, "schema": conversation.schema}
        body["text"] = {"format": form}
    return body


def as_its_own(fields: dict[str, Any]) -> dict[str, Any]:
    """The operator writes further fields for Chat Completions."""
    rest = {name: value for name, value in fields.items() if name != "reasoning_effort"}
    return rest | ({"reasoning": {"effort": fields["reasoning_effort"]}} if "reasoning_effort" in fields else {})


def read(answer: dict[str, Any]) -> Turn:
    output, status = answer["output"], answer.get("status") or "completed"
    messages = [item for item in output if item["type"] == "message" and item.get("phase") != "commentary"]
    parts = [part for message in messages for part in message["content"]]
    calls = [item for item in output if item["type"] == "function_call"]
    return Turn(
        text="".join(part["text"] for part in parts if part["type"] == "output_text"),
        message={"output": output},
        calls=[Call(call["call_id"], call["name"], read_arguments(call.get("arguments"))) for call in calls],
        model=answer.get("model"),
        tokens=_tokens(answer.get("usage") or {}),
        refusal="".join(part["refusal"] for part in parts if part["type"] == "refusal"),
        cut_off="" if status == "completed" else str((answer.get("incomplete_details") or {}).get("reason") or status),
    )


def _tokens(usage: dict[str, Any]) -> Tokens | None:
    if not usage.get("input_tokens") or usage.get("output_tokens") is None:
        return None
    details = usage.get("input_tokens_details") or {}
    read, written = (int(details.get(key) or 0) for key in ("cached_tokens", "cache_write_tokens"))
    return Tokens(int(usage["input_tokens"]), int(usage["output_tokens"]), read, written)
