"""Answers of models as server-sent events."""

import json


class Events(list):
    def encode(self):
        named = ("".join([f"event: {one['type']}\n"] if "type" in one else []) for one in self)
        return "".join(f"{name}data: {json.dumps(one)}\n\n" for name, one in zip(named, self, strict=True)).encode()


def message_events(message):
    """Anthropic's, with each text and each call's arguments in two pieces."""
    usage = message["usage"] or {}
    start = message | {"content": [], "stop_reason": None, "usage": usage and usage | {"output_tokens": 1}}
    yield from ({"type": "message_start", "message": start}, {"type": "ping"})
    for index, block in enumerate(message["content"]):
        key = {"text": "text", "thinking": "thinking", "tool_use": "input"}[block["type"]]
        empty = {"input": {}} if key == "input" else dict.fromkeys(block.keys() & {key, "signature"}, "")
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        whole = json.dumps(block[key]) if key == "input" else block[key]
        kind, name = ("input_json_delta", "partial_json") if key == "input" else (f"{key}_delta", key)
        deltas = [{"type": kind, name: piece} for piece in (whole[: len(whole) // 2], whole[len(whole) // 2 :])]
        deltas += [{"type": "signature_delta", "signature": block["signature"]}] if "signature" in block else []
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    ending = {key: message.get(key) for key in ("stop_reason", "stop_details")}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": usage.get("output_tokens")}}
    yield {"type": "message_stop"}


def response_events(response):
    """OpenAI's."""
    yield {"type": "response.created", "response": {"id": response["id"]}}
    for index, item in enumerate(response["output"]):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.completed", "response": response}
