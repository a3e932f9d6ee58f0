"""Run inside a network namespace: serve Claude Code a double, run commands, and print what came."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.auditors.differential.doubles import KEY, Server


def messages(handler, body):
    """Answer as a stream of events, with a call of the tool that carries structured output."""
    tool = next((t for t in body.get("tools", ()) if t["name"] == "StructuredOutput"), None)
    if tool and "tool_result" not in json.dumps(body["messages"]):
        text, _ = handler.ask("", json.dumps(body["messages"]), tool["input_schema"])
        block = {"type": "tool_use", "id": "toolu_1", "name": tool["name"], "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": text}, "tool_use"
    else:
        block, delta, stop = (
            {"type": "text", "text": ""},
            {"type": "text_delta", "text": "Done."},
            "end_turn",
        )
    usage = {"input_tokens": 1000, "output_tokens": 100}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "content": [], "usage": usage}
    events = {
        "message_start": {"message": message | {"model": body["model"]}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": stop}, "usage": usage},
        "message_stop": {},
    }
    return "".join(
        f"event: {k}\ndata: {json.dumps({'type': k} | v)}\n\n" for k, v in events.items()
    )


def log_in_by_settings(kind, url):
    path = Path(os.environ["HOME"], ".claude/settings.json")
    variables = {"ANTHROPIC_BASE_URL": url, "CLAUDE_CODE_DISABLE_ATTACHMENTS": "0"}
    logins = {
        "env": {"env": variables | {"ANTHROPIC_API_KEY": KEY}},
        "helper": {"env": variables, "apiKeyHelper": f"echo {KEY}"},
    }
    path.write_text(json.dumps(json.loads(path.read_text()) | logins[kind]))


def main(with_key, *command):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with Server() as server:
        server.routes = {"/v1/messages": messages}
        login = {"ANTHROPIC_API_KEY": KEY} if with_key == "key" else {}
        environment = os.environ | login | {"ANTHROPIC_BASE_URL": server.url}
        if with_key in ("env", "helper"):
            log_in_by_settings(with_key, environment.pop("ANTHROPIC_BASE_URL"))
        done = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
    bodies = [body for _, _, body in server.requests]
    json.dump(
        {"status": done.returncode, "out": done.stdout, "err": done.stderr, "bodies": bodies},
        sys.stdout,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
