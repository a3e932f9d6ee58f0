"""A scripted model behind both HTTP APIs. The server refuses what the real ones refuse."""

import json
import re
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "dummy-key-for-tests"
REWORDED = "When six attempts fail, the portal shall freeze the account."


@dataclass
class Call:
    # "A", "B", "compare" or "sort".
    kind: str
    system: str
    prompt: str


@dataclass
class Fault:
    """Something else than an answer: an HTTP status, an early stop, other text, or a delay."""

    status: int = 200
    stop: str | None = None
    text: str | None = None
    seconds: float = 0


class Model:
    """`a` and `b` script the blind runs in order of arrival, and then go on with matches.

    "m" is a match, "u" is unusable, "t" saw too little code, and any other letter differs on
    the point of that name.
    """

    def __init__(self):
        self.a = self.b = ""
        self.kind = "possible-bug"
        self.remark = "the bound differs"
        self.reconstruction = "When sym1 reaches a bound, the unit shall raise."
        self.proposal = REWORDED
        # By kind of call: one fault for every call, or a list that is used up.
        self.faults = {}
        self.calls = []
        self._lock = threading.Lock()

    def of(self, kind):
        return [call for call in self.calls if call.kind == kind]

    def answer(self, system, prompt, schema):
        kinds = {"code": "A", "requirement": "B", "verdict": "compare", "points": "sort"}
        kind = next(kinds[key] for key in schema["properties"] if key in kinds)
        with self._lock:
            self.calls.append(Call(kind, system, prompt))
            fault = self.faults.get(kind)
            if fault := fault.pop(0) if fault and isinstance(fault, list) else fault:
                return fault
            return json.dumps(self._scripted(kind, prompt))

    def _scripted(self, kind, prompt):
        if kind == "A":
            vote, self.a = self.a[:1] or "m", self.a[1:]
            return {"code": f"blind(vote_{vote})"}
        if kind == "B":
            vote, self.b = self.b[:1] or "m", self.b[1:]
            return {"requirement": self.reconstruction + f" vote_{vote}" * (vote != "m")}
        if kind == "compare":
            vote = (re.findall(r"vote_(\w)", prompt) or ["m"])[-1]
            verdict = {"m": "match", "u": "unusable", "t": "too-little-code"}.get(vote, "differ")
            difference = f"point {vote}: {self.remark}" * (vote != "m")
            return {
                "agreed": "it counts",
                "difference": difference,
                "added": "",
                "verdict": verdict,
            }
        points = {}
        for label, point in re.findall(r"^([AB]\d+): point (\w)", prompt, re.MULTILINE):
            points.setdefault(point, []).append(label)
        listed = [{"summary": self.remark, "runs": r, "kind": self.kind} for r in points.values()]
        return {"points": listed, "proposed_requirement": self.proposal}


class RefusedError(Exception):
    pass


def require(condition, message, status=400):
    if not condition:
        raise RefusedError(status, message)


def check_schema(schema):
    require(
        set(schema) <= {"type", "enum", "items", "properties", "required", "additionalProperties"},
        "keyword",
    )
    if schema["type"] == "object":
        require(schema.get("additionalProperties") is False, "open object")
        require(set(schema["required"]) == set(schema["properties"]), "optional property")
    for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        check_schema(inner)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((self.path, dict(self.headers), body))
        with server.lock:
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
        time.sleep(server.delay)
        try:
            route = server.routes.get(self.path.partition("?")[0])
            require(route, "no such route", 404)
            status, reply = 200, route(self, body)
        except RefusedError as error:
            status, message = error.args
            reply = {"error": {"type": "error", "message": message}}
        with server.lock:
            server.busy -= 1
        data = reply.encode() if isinstance(reply, str) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header(
            "Content-Type", "text/event-stream" if isinstance(reply, str) else "application/json"
        )
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", server.retry_after)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    def ask(self, system, prompt, schema):
        """The answer's text, and the reason for an early stop."""
        answer = self.server.model.answer(system, prompt, schema)
        if isinstance(answer, str):
            return answer, None
        self.server.closing.wait(answer.seconds)
        require(answer.status == 200, "scripted failure", answer.status)
        # An early stop comes with text that would pass, so only the reason can give it away.
        passable = '{"code": "f()", "requirement": "It shall.", "verdict": "match"}'
        return passable if answer.text is None else answer.text, answer.stop

    def check_key(self):
        given = self.headers["Authorization"]
        require(given == (self.server.key and f"Bearer {self.server.key}"), f"bad key {given}", 401)

    def messages(self, body):
        self.check_key()
        require(self.headers["anthropic-version"] == "2026-10-21", "anthropic-version")
        require(set(body) == {"model", "max_tokens", "messages", "system", "output_config"}, "keys")
        require([message["role"] for message in body["messages"]] == ["user"], "roles")
        form = body["output_config"]["format"]
        require(set(form) == {"type", "schema"} and form["type"] == "json_schema", "format")
        check_schema(form["schema"])
        text, stop = self.ask(body["system"], body["messages"][0]["content"], form["schema"])
        return {
            "model": body["model"],
            "content": [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": text}],
            "stop_reason": {"cut": "max_tokens", None: "end_turn"}.get(stop, stop),
            "usage": {"input_tokens": 1000, "output_tokens": 100},
        }

    def completions(self, body):
        self.check_key()
        for name in self.server.unknown_fields:
            require(name not in body, f"Unrecognized request argument: {name}")
        require(("max_tokens" in body) != ("max_completion_tokens" in body), "one limit")
        system, prompt = (message["content"] for message in body["messages"])
        schema = json.loads(system.splitlines()[-1])
        if form := body.get("response_format"):
            wanted = {"name": form["json_schema"]["name"], "schema": schema, "strict": True}
            require(form == {"type": "json_schema", "json_schema": wanted}, "format")
            check_schema(schema)
        text, stop = self.ask(system, prompt, schema)
        refusal = "No." if stop == "refusal" else None
        message = {"content": None if refusal else text, "refusal": refusal}
        return {
            "model": body["model"],
            "choices": [
                {"message": message, "finish_reason": "length" if stop == "cut" else "stop"}
            ],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 100},
        }

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {
            "/v1/messages": Handler.messages,
            "/v1/chat/completions": Handler.completions,
        }
        self.model, self.key, self.requests = Model(), KEY, []
        self.unknown_fields, self.retry_after, self.delay = (), "0", 0
        self.lock, self.closing, self.busy, self.busiest = threading.Lock(), threading.Event(), 0, 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *args):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *args):
        """A client that timed out has hung up."""
