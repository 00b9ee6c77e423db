"""A loopback server that speaks OpenAI's Chat Completions and Responses and Anthropic's Messages, errors included.

    with ModelServer() as server:
        server.script(Error(429), Says({"findings": []}))
        ...  # base_url = server.url, or the variables in server.environment

Each step of a script answers one request, and the last one repeats. A step may be a function of the `Request`.
"""

import json
import select
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.model_streams import Events, message_events, response_events

_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def anthropic(self):
        return self.path.partition("?")[0] == "/v1/messages"

    @property
    def responses(self):
        return self.path.partition("?")[0] == "/v1/responses"

    @property
    def gemini(self):
        return ":streamGenerateContent" in self.path

    @property
    def prompt(self):
        """The brief."""
        return _plain(self.body["messages"][0]["content"])

    @property
    def text(self):
        return "\n".join(_plain(message["content"]) for message in self.body["messages"])

    @property
    def schema(self):
        if self.anthropic:
            return self.body.get("output_config", {}).get("format", {}).get("schema")
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]

    @property
    def may_call(self):
        return bool(self.tools) and self.body["tool_choice"] in ("auto", {"type": "auto"})

    @property
    def results(self):
        """What the tools returned, in order."""
        return [result["content"] for result in self._entries("tool", "tool_result")]

    def fault(self):
        """What both providers refuse."""
        if self.responses:
            called, answered = (
                [one["call_id"] for one in self.body["input"] if one.get("type") == kind]
                for kind in ("function_call", "function_call_output")
            )
            return None if called == answered else "Each call must be followed by its result."
        messages = self.body["messages"]
        calls = [call for message in messages for call in message.get("tool_calls", [])]
        called = [call["id"] for call in calls + self._entries(None, "tool_use")]
        answered = [each.get("tool_call_id") or each["tool_use_id"] for each in self._entries("tool", "tool_result")]
        if called != answered:
            return "Each call must be followed by its result."
        if self.anthropic and not ("max_tokens" in self.body and all(message["content"] for message in messages)):
            return "max_tokens and the content of each message are required."
        return None if _is_strict(self.schema) else "Every object must require all of its keys and allow no others."

    def _entries(self, role, kind):
        messages = self.body["messages"]
        blocks = [block for message in messages if isinstance(message["content"], list) for block in message["content"]]
        return [each for each in messages if each["role"] == role] + [each for each in blocks if each["type"] == kind]


@dataclass
class Says:
    reply: dict | str = ""
    calls: list = field(default_factory=list)  # (tool, arguments) pairs
    ending: str = "done"  # or cut_off, refused
    model: str | None = None
    tokens: tuple | None = (1000, 100)
    cached: int = 0
    extra: dict = field(default_factory=dict)

    def answer(self, request):
        text = self.reply if isinstance(self.reply, str) else json.dumps(self.reply)
        if request.gemini:
            return 200, {}, Events([self._candidate(text)])
        so_far = len(request.body["input" if request.responses else "messages"])
        calls = [(f"call_{so_far}_{n}", *call) for n, call in enumerate(self.calls)]
        form = self._message if request.anthropic else self._response if request.responses else self._completion
        body = {"id": "1", "model": self.model or request.body["model"], **form(text, calls), **self.extra}
        if not request.body.get("stream"):
            return 200, {}, body
        return 200, {}, Events(message_events(body) if request.anthropic else response_events(body))

    def _candidate(self, text):
        parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in self.calls]
        content = {"role": "model", "parts": parts or [{"text": text}]}
        usage = {"promptTokenCount": self.tokens[0], "candidatesTokenCount": self.tokens[1]}
        return {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}

    def _response(self, text, calls):
        output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "thoughts"}]
        if text:
            part = {"type": "output_text", "text": text, "annotations": []}
            output.append({"type": "message", "id": "msg_1", "role": "assistant", "content": [part]})
        output += [
            {"type": "function_call", "call_id": id, "name": name, "arguments": json.dumps(arguments)}
            for id, name, arguments in calls
        ]
        cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        usage = {"input_tokens": self.tokens[0], "output_tokens": self.tokens[1], "total_tokens": sum(self.tokens)}
        usage["input_tokens_details"] = {"cached_tokens": self.cached}
        return {"output": output, "usage": usage, **(cut if self.ending == "cut_off" else {"status": "completed"})}

    def _completion(self, text, calls):
        message = {"role": "assistant", "content": text or None}
        if self.ending == "refused":
            message |= {"content": None, "refusal": text}
        if calls:
            message["tool_calls"] = [
                {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
                for id, name, arguments in calls
            ]
        reason = "length" if self.ending == "cut_off" else "tool_calls" if calls else "stop"
        usage = self.tokens and {
            "prompt_tokens": self.tokens[0],
            "completion_tokens": self.tokens[1],
            "prompt_tokens_details": {"cached_tokens": self.cached},
        }
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return {"object": "chat.completion", "choices": [choice], "usage": usage}

    def _message(self, text, calls):
        content = [{"type": "text", "text": text}] if text else []
        content += [{"type": "tool_use", "id": id, "name": name, "input": arguments} for id, name, arguments in calls]
        reason = {"cut_off": "max_tokens", "refused": "refusal", "done": "tool_use" if calls else "end_turn"}
        usage = self.tokens and {
            "input_tokens": self.tokens[0] - self.cached,
            "cache_read_input_tokens": self.cached,
            "output_tokens": self.tokens[1],
        }
        return {
            "type": "message",
            "role": "assistant",
            "content": content,
            "stop_reason": reason[self.ending],
            "usage": usage,
        }


@dataclass
class Error:
    status: int
    message: str = "Something went wrong."
    code: str | None = None
    headers: dict = field(default_factory=dict)

    def answer(self, request):
        error = {"type": _ERROR_TYPES.get(self.status, "api_error"), "message": self.message}
        body = {"type": "error", "error": error} if request.anthropic else {"error": error | {"code": self.code}}
        return self.status, self.headers, body


@dataclass
class Raw:
    body: bytes | dict
    status: int = 200

    def answer(self, request):
        return self.status, {}, self.body


class Hangs:
    """Never answers. `ModelServer.abandoned` is set when the client gives up."""


class Drops:
    """Closes the connection without an answer."""


def too_long(request):
    if request.anthropic:
        return Error(400, "prompt is too long: 210000 tokens > 200000 maximum")
    return Error(400, "This model's maximum context length is 128000 tokens.", "context_length_exceeded")


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, *steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.asked, self.abandoned = threading.Event(), threading.Event()
        self._lock = threading.Lock()
        self.script(*steps or [Says({"findings": []})])

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}/v1"

    @property
    def environment(self):
        return {"OPENAI_BASE_URL": self.url, "ANTHROPIC_BASE_URL": self.url.removesuffix("/v1")}

    def script(self, *steps):
        self._steps = list(steps)

    def step_for(self, request):
        with self._lock:
            self.requests.append(request)
            step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
        self.asked.set()
        if request.gemini:
            return step
        if request.path.partition("?")[0] not in ("/v1/messages", "/v1/chat/completions", "/v1/responses"):
            return Error(404, "Not found.")
        if request.anthropic and "anthropic-version" not in request.headers:
            return Error(400, "anthropic-version: header is required")
        if fault := request.fault():
            return Error(400, fault)
        return step(request) if callable(step) else step

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, json.loads(self.rfile.read(int(headers["content-length"]))))
        step = self.server.step_for(request)
        if isinstance(step, Hangs) and select.select([self.connection], [], [], 60)[0]:
            self.server.abandoned.set()
        if isinstance(step, Hangs | Drops):
            return
        status, headers, body = step.answer(request)
        if isinstance(body, Events):
            kind, content = "text/event-stream", body.encode()
        elif isinstance(body, bytes):
            kind, content = "text/html", body
        else:
            kind, content = "application/json", json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _plain(content):
    if isinstance(content, list):
        return "\n\n".join(block.get("text") or block.get("content", "") for block in content)
    return content or ""


def _is_strict(schema):
    if isinstance(schema, list):
        return all(map(_is_strict, schema))
    if not isinstance(schema, dict):
        return True
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False or set(schema["required"]) != set(schema["properties"])
    ):
        return False
    return all(map(_is_strict, schema.values()))
