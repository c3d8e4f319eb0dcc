"""A loopback server that speaks OpenAI's chat completions, and misbehaves on request.

with FakeOpenAI() as fake:
    fake.script += [Status(429, retry_after=1), Cut(), "A scripted reply."]
    ...  # point OPENAI_BASE_URL at fake.url, or use fake.environment
"""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Start with a small index, and measure recall before you tune anything."
USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


@dataclass
class Status:
    code: int
    retry_after: float | None = None
    message: str = "A scripted failure."


@dataclass
class Hang:
    """Says nothing until `release` is called, or for `seconds`, and then answers as usual."""

    seconds: float | None = None


@dataclass
class Cut:
    """Drops the connection halfway through the reply."""


@dataclass
class Refusal:
    text: str = "I can't help with that."


@dataclass
class BadJson:
    """Content that is not JSON; with `envelope`, the HTTP body itself is not."""

    envelope: bool = False


class FakeOpenAI:
    """Each request takes the next step of `script`: text, a dict (sent as JSON) or one of the faults above.

    With the script used up, a request for a schema gets `structured[name]` or else the simplest fit, and any
    other gets `reply`. Any of these can be a function of the request's body. `requests` holds every body.
    """

    def __init__(self, reply=REPLY, *, latency=0.0, token_latency=0.0):
        self.reply, self.latency, self.token_latency = reply, latency, token_latency
        self.script, self.structured, self.requests, self.keys = [], {}, [], []
        self.hanging = threading.Event()
        self._released, self._closed, self._lock = threading.Event(), threading.Event(), threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    @property
    def environment(self):
        return {"SEGUE_MODEL": "openai:fake", "OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "sk-fake-key"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def release(self):
        """Lets go of the requests that hang now."""
        released, self._released = self._released, threading.Event()
        self.hanging.clear()
        released.set()

    def _step(self, request, key):
        with self._lock:
            self.requests.append(request)
            self.keys.append(key)
            step = self.script.pop(0) if self.script else None
        if isinstance(step, Hang):
            released = self._released
            self.hanging.set()
            released.wait(step.seconds)
            step = None
        self._closed.wait(self.latency)
        return step(request) if callable(step) else step

    def _usual(self, request):
        wanted = (request.get("response_format") or {}).get("json_schema")
        usual = self.structured.get(wanted["name"], fitting(wanted["schema"])) if wanted else self.reply
        return usual(request) if callable(usual) else usual


def fitting(schema, root=None):
    """The simplest value that a JSON schema accepts, with text that reads as a sentence."""
    root = root or schema
    if "$ref" in schema:
        return fitting(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return fitting(choices[0], root)
    if "const" in schema or "enum" in schema:
        return schema["const"] if "const" in schema else schema["enum"][0]
    kind = schema.get("type", "string")
    match kind[0] if isinstance(kind, list) else kind:
        case "object":
            return {name: fitting(each, root) for name, each in schema.get("properties", {}).items()}
        case "array":
            count = min(max(schema.get("minItems", 1), 1), schema.get("maxItems", 1000))
            return [fitting(schema.get("items", {}), root)] * count
        case "integer" | "number":
            return min(max(1, schema.get("minimum", 1)), schema.get("maximum", 1000))
        case "boolean":
            return False
        case "null":
            return None
    return REPLY[: schema.get("maxLength")]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):  # The client gave up.
            super().handle()

    def do_GET(self):
        self._send(200, json.dumps({"object": "list", "data": [{"id": "fake", "object": "model"}]}))

    def do_POST(self):
        fake = self.server.fake
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = fake._step(request, self.headers.get("Authorization"))
        if isinstance(step, Status):
            waiting = {} if step.retry_after is None else {"Retry-After": f"{step.retry_after:g}"}
            return self._send(step.code, json.dumps({"error": {"message": step.message}}), waiting)
        if isinstance(step, BadJson):
            if step.envelope:
                return self._send(200, "<html>Not JSON</html>")
            step = '{"unfinished": '
        cut = isinstance(step, Cut)
        if isinstance(step, Refusal):
            field, text = "refusal", step.text
        else:
            content = fake._usual(request) if step is None or cut else step
            field, text = "content", content if isinstance(content, str) else json.dumps(content)
        head = {"id": f"chatcmpl-{len(fake.requests)}", "created": 0, "model": request["model"]}
        if request.get("stream"):
            with_usage = (request.get("stream_options") or {}).get("include_usage")
            return self._stream(head, field, text, cut, with_usage)
        message = {"role": "assistant", "content": None, field: text}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        whole = {**head, "object": "chat.completion", "choices": choices, "usage": USAGE}
        return self._send(200, json.dumps(whole), cut=cut)

    def _send(self, code, text, headers=None, cut=False):
        body = text.encode()
        self._begin(code, "application/json", {"Content-Length": str(len(body)), **(headers or {})})
        self.wfile.write(body[: len(body) // 2] if cut else body)
        self.close_connection = cut

    def _stream(self, head, field, text, cut, with_usage):
        fake, words = self.server.fake, re.findall(r"\s*\S+", text)
        self._begin(200, "text/event-stream", {"Transfer-Encoding": "chunked"})

        def event(data):
            line = f"data: {data}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))

        def chunk(choices, **rest):
            event(json.dumps({**head, "object": "chat.completion.chunk", "choices": choices, **rest}))

        chunk([{"index": 0, "delta": {"role": "assistant", "content": ""}, "finish_reason": None}])
        for word in words[: len(words) // 2] if cut else words:
            fake._closed.wait(fake.token_latency)
            chunk([{"index": 0, "delta": {field: word}, "finish_reason": None}])
        if cut:
            self.close_connection = True
            return
        chunk([{"index": 0, "delta": {}, "finish_reason": "stop"}])
        if with_usage:
            chunk([], usage=USAGE)
        event("[DONE]")
        self.wfile.write(b"0\r\n\r\n")

    def _begin(self, code, kind, headers):
        self.send_response(code)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
