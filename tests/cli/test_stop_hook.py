import json
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import ANY

import pytest

from tests.auditors.recheck.shop import CLIENT, MORE_ATTEMPTS
from tests.support import COMMAND, ROOT, program
from trueup.cli.main import main


@pytest.fixture
def drifted(project):
    text = (
        "See `src/store.py`, [old](gone.md).\n\nA request is tried three times: `MAX_ATTEMPTS`.\n"
    )
    project.commit({"AGENTS.md": text, "src/store.py": "store", "src/client.py": CLIENT})
    os.rename(project.path / "src/store.py", project.path / "src/kv.py")
    return project


def stop(project, payload, *flags):
    command = [*COMMAND, "stop-hook", *flags]
    return subprocess.run(command, cwd=project.path, input=payload, capture_output=True, text=True)


def test_only_new_drift_goes_back_and_only_once(drifted):
    reply = json.loads(stop(drifted, '{"stop_hook_active": false}').stdout)
    assert (reply["decision"], "1 finding" in reply["reason"]) == ("block", True)
    assert stop(drifted, '{"stop_hook_active": true}').stdout == ""
    drifted.apply(reply["reason"])
    assert stop(drifted, "{}").stdout == ""


@pytest.mark.parametrize(
    ("payload", "flags"), [("{", []), ("{}", ["--base", "absent"]), ("{}", ["--no-such-flag"])]
)
def test_an_error_does_not_keep_the_agent_working(drifted, payload, flags):
    done = stop(drifted, payload, *flags)
    assert (done.returncode, done.stdout, "error" in done.stderr) == (1, "", True)


def test_an_internal_error_does_not_keep_the_agent_working(monkeypatch, capsys):
    monkeypatch.delenv("TRUEUP_DEBUG", raising=False)
    monkeypatch.setattr("trueup.cli.stop_hook.run", lambda args: 1 / 0)
    assert main(["-C", ".", "stop-hook"]) == 1
    assert "internal error" in capsys.readouterr().err


def test_minor_findings_go_back_too(project):
    project.commit({"AGENTS.md": "# Rules\n", "src/store.py": "store"})
    project.write({"AGENTS.md": "# Rules\n\nQueries live in `src/absent.py`.\n"})
    assert [finding["severity"] for finding in project.findings()] == ["minor"]
    assert "src/absent.py" in stop(project, "{}").stdout


def test_each_item_goes_back_once_in_a_conversation(drifted):
    def told(conversation):
        out = stop(drifted, json.dumps({"session_id": conversation})).stdout
        return "src/kv.py" in out, "tried three times" in out

    assert told("a") == (True, False)
    drifted.write(MORE_ATTEMPTS)
    assert told("a") == (False, True)
    drifted.write({"AGENTS.md": "# Moved down\n\n" + drifted.read("AGENTS.md")})
    assert (told("a"), told("b")) == ((False, False), (True, True))


CURSOR = {"conversation_id": "a", "hook_event_name": "stop", "status": "completed", "loop_count": 0}


@pytest.mark.parametrize(
    ("event", "reply"),
    [
        ({"session_id": "a", "hook_event_name": "Stop"}, {"decision": "block", "reason": ANY}),
        ({"sessionId": "a", "stopReason": "end_turn"}, {"decision": "block", "reason": ANY}),
        ({"session_id": "a", "hook_event_name": "AfterAgent"}, {"decision": "deny", "reason": ANY}),
        (CURSOR, {"followup_message": ANY}),
    ],
    ids=["Claude Code", "Copilot CLI", "Gemini CLI", "Cursor"],
)
def test_each_client_gets_its_own_format(drifted, event, reply):
    assert json.loads(stop(drifted, "\ufeff" + json.dumps(event)).stdout) == reply
    assert stop(drifted, json.dumps(event)).stdout == ""


@pytest.mark.parametrize("state", [{"loop_count": 1}, {"status": "aborted"}])
def test_cursor_is_not_sent_back_twice_or_against_its_user(drifted, state):
    assert stop(drifted, json.dumps(CURSOR | state)).stdout == ""


def under_client(project, tmp_path, client, script, settings_path):
    """Run a real client with the manual's settings, against a double, and return what it sent."""
    manual = (ROOT / "docs/hooks.md").read_text()
    settings = re.search(rf"(?s)`{settings_path}`:\n\n```json\n(.*?)```", manual)[1]
    project.write({settings_path: settings, **MORE_ATTEMPTS})
    launcher = tmp_path / "home/bin/trueup"
    launcher.parent.mkdir(parents=True)
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m trueup "$@"\n')
    launcher.chmod(0o755)
    folders = [str(Path(program(name)).parent) for name in (client, "node", "ip", "git")]
    environment = {
        "PATH": os.pathsep.join([str(launcher.parent), *folders]),
        "HOME": str(tmp_path / "home"),
        "PYTHONPATH": f"{ROOT / 'src'}{os.pathsep}{ROOT}",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    namespace = [program("unshare"), "--net", *["--map-root-user"] * (os.getuid() != 0)]
    double = [sys.executable, "-m", "tests.auditors.differential.claude_sandbox", "key"]
    command = [*namespace, *double, "sh", "-c", script]
    done = subprocess.run(
        command, cwd=project.path, env=environment, capture_output=True, check=True, timeout=170
    )
    result = json.loads(done.stdout)
    assert result["status"] == 0, result["err"]
    return [json.dumps(body) for body in result["bodies"]]


def test_the_real_claude_code_gets_the_list_once_and_then_stops(drifted, tmp_path):
    two_turns = "claude -p Finish. && claude -p --continue Again."
    sent = under_client(drifted, tmp_path, "claude", two_turns, ".claude/settings.json")
    turns = [body for body in sent if "Finish." in body]
    assert [body.count("+ MAX_ATTEMPTS = 5") > 0 for body in turns] == [False, True, True]
    assert "Again." in turns[2]
    assert turns[2].count("moved to `src/kv.py`") == turns[1].count("moved to `src/kv.py`") > 0


@pytest.mark.parametrize("settings", [".github/hooks/trueup.json", ".claude/settings.json"])
def test_the_real_copilot_cli_gets_the_list_once_and_then_stops(drifted, tmp_path, settings):
    script = (
        "COPILOT_OFFLINE=true COPILOT_ALLOW_ALL=true COPILOT_MODEL=claude-sonnet-4.5 "
        "COPILOT_PROVIDER_TYPE=anthropic COPILOT_PROVIDER_BASE_URL=$ANTHROPIC_BASE_URL "
        "COPILOT_PROVIDER_API_KEY=$ANTHROPIC_API_KEY copilot -p Finish."
    )
    sent = under_client(drifted, tmp_path, "copilot", script, settings)
    assert ["+ MAX_ATTEMPTS = 5" in body for body in sent] == [False, True]
