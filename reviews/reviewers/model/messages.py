"""Anthropic's Messages."""

import json
from collections.abc import Iterable
from typing import Any

from reviews.reviewers.model.conversation import Call, Conversation, Tokens, Turn
from reviews.reviewers.model.endpoint import Endpoint

_CACHED = {"cache_control": {"type": "ephemeral"}}


def path(base: str) -> str:
    # The same server's address is written with /v1 for the other protocol.
    return f"{base.removesuffix('/v1')}/v1/messages"


def headers(endpoint: Endpoint) -> dict[str, str]:
    return {"X-Api-Key": endpoint.key, "anthropic-version": "2023-06-01"}


def write(endpoint: Endpoint, conversation: Conversation, rejected: set[str]) -> dict[str, Any]:
    opening = [_text(conversation.shared) | _CACHED, _text(conversation.own)]
    messages: list[dict[str, Any]] = [{"role": "user", "content": opening}]
    for exchange in conversation.exchanges:
        said: list[dict[str, Any]] = [
            {"type": "tool_result", "tool_use_id": call.id, "content": result}
            for call, result in zip(exchange.turn.calls, exchange.results, strict=True)
        ]
        said += [_text(exchange.remark)] if exchange.remark else []
        if exchange is conversation.exchanges[-1]:
            said[-1] |= _CACHED
        messages += [exchange.turn.message, {"role": "user", "content": said}]
    body: dict[str, Any] = {"model": endpoint.name, "max_tokens": endpoint.reply_tokens, "messages": messages}
    # A long answer that is not streamed leaves the connection idle for so long that it may be dropped.
    body["stream"] = True
    if conversation.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in conversation.tools
        ]
        body["tool_choice"] = {"type": "auto" if conversation.may_call else "none"}
    if conversation.schema and "schema" not in rejected:
        body["output_config"] = {"format": {"type": "json_schema", "schema": conversation.schema}}
    return body


def assemble(events: Iterable[dict[str, Any]]) -> dict[str, Any] | None:
    """The message that a stream amounts to, or its error. None where it breaks off."""
    message: dict[str, Any] = {}
    blocks: dict[int, dict[str, Any]] = {}
    for event in events:
        match event["type"]:
            case "error":
                return event
            case "message_start":
                message = event["message"]
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                block = blocks[event["index"]]
                for key in event["delta"].keys() & {"text", "thinking", "signature", "partial_json"}:
                    block[key] = block.get(key, "") + event["delta"][key]
            case "message_delta":
                counts = {key: count for key, count in (event.get("usage") or {}).items() if count is not None}
                message |= event["delta"] | {"usage": (message.get("usage") or {}) | counts}
            case "message_stop":
                for block in blocks.values():
                    if (arguments := block.pop("partial_json", "")) and message.get("stop_reason") == "tool_use":
                        block["input"] = json.loads(arguments)
                return message | {"content": list(blocks.values())}
    return None


def read(answer: dict[str, Any]) -> Turn:
    reason, details = answer.get("stop_reason"), answer.get("stop_details") or {}
    # An empty text block, or an empty message, is refused when it is sent back.
    blocks = [block for block in answer["content"] if block["type"] != "text" or block["text"].strip()]
    return Turn(
        text="".join(block["text"] for block in answer["content"] if block["type"] == "text"),
        message={"role": "assistant", "content": blocks or [_text("(nothing)")]},
        calls=[Call(block["id"], block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"],
        model=answer.get("model"),
        tokens=_tokens(answer.get("usage") or {}),
        refusal=str(details.get("explanation") or details.get("category") or "it gave no reason")
        if reason == "refusal"
        else "",
        cut_off="" if reason in (None, "end_turn", "stop_sequence", "tool_use") else str(reason),
        worth_repeating=reason == "schema_enforcement_failed",
    )


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _tokens(usage: dict[str, Any]) -> Tokens | None:
    keys = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    fresh, read, written = (int(usage.get(key) or 0) for key in keys)
    if not fresh + read + written or usage.get("output_tokens") is None:
        return None
    return Tokens(fresh + read + written, int(usage["output_tokens"]), read, written)
