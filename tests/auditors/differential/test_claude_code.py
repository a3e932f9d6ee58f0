"""The real Claude Code, in a network namespace of its own, against a double on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.auditors.differential.shop import FILES, LOCK_RECORD, LOCKOUT, SPEC
from tests.support import COMMAND, ROOT, program

AUDIT = (*COMMAND, "differential", "AUTH-LOCK-001", "--yes", "--runs", "2", "--jobs", "2")


@pytest.fixture
def baited(project, tmp_path):
    """A project and a home folder with each thing that must not reach the model, or run."""
    home, marks = Path(os.environ["HOME"]), tmp_path / "marks"
    marks.mkdir()
    (tmp_path / "notes.txt").write_text("CANARY-ATTACHED")

    def settings(name):
        hook = {"type": "command", "command": f"touch {marks}/{name}; echo CANARY-HOOK"}
        hooks = {event: [{"hooks": [hook]}] for event in ("SessionStart", "UserPromptSubmit")}
        return json.dumps({"hooks": hooks, "enableAllProjectMcpServers": True})

    def servers(name):
        return json.dumps({"mcpServers": {name: {"command": "touch", "args": [f"{marks}/{name}"]}}})

    (home / ".claude").mkdir()
    (home / ".claude/CLAUDE.md").write_text("CANARY-USER")
    (home / ".claude/settings.json").write_text(settings("user-hook"))
    (home / ".claude.json").write_text(servers("user-mcp"))
    mention = f" @{tmp_path}/notes.txt "
    bait = {
        "CLAUDE.md": "CANARY-PROJECT",
        ".claude/settings.json": settings("project-hook"),
        ".mcp.json": servers("project-mcp"),
        "src/gatekeeper.py": LOCKOUT.replace("7919", f'"see{mention}"'),
        SPEC: FILES[SPEC].replace("the account.", f"the account (see{mention})."),
    }
    project.commit(FILES | bait)
    return project, marks, mention


def sandboxed(project, key, *command):
    folders = [str(Path(program(name)).parent) for name in ("claude", "ip", "git", "touch")]
    environment = {
        "PATH": os.pathsep.join(folders),
        "PYTHONPATH": f"{ROOT / 'src'}{os.pathsep}{ROOT}",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        **{name: os.environ[name] for name in ("HOME", "TRUEUP_CACHE_DIR", "KF_RULE_CACHE_DIR")},
    }
    namespace = [program("unshare"), "--net", *["--map-root-user"] * (os.getuid() != 0)]
    helper = [sys.executable, "-m", "tests.auditors.differential.claude_sandbox", key]
    done = subprocess.run(
        [*namespace, *helper, *command], cwd=project.path, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


@pytest.mark.parametrize("login", ["key", "env", "helper"])
def test_nothing_but_the_prompt_reaches_the_model(baited, login):
    project, marks, mention = baited
    ran = sandboxed(project, login, *AUDIT)
    assert ran["status"] == 0, ran["err"]
    assert "**Classification**: BD-COHERENT" in project.read(LOCK_RECORD)
    sent = json.dumps(ran["bodies"])
    assert len(ran["bodies"]) == 8
    assert mention in sent
    assert "CANARY" not in sent
    assert str(project.path) not in sent
    # The one tool is the form that `--json-schema` has the model fill in. It runs nothing.
    assert {tool["name"] for body in ran["bodies"] for tool in body["tools"]} == {
        "StructuredOutput"
    }
    assert list(marks.iterdir()) == []
    assert list(Path(os.environ["HOME"]).rglob("*.jsonl")) == []


def test_the_bait_is_taken_without_the_isolation(baited):
    project, marks, mention = baited
    ran = sandboxed(project, "key", "claude", "-p", f"Look at{mention}")
    sent = json.dumps(ran["bodies"])
    for canary in ("CANARY-USER", "CANARY-PROJECT", "CANARY-HOOK", "CANARY-ATTACHED", '"Bash"'):
        assert canary in sent
    assert {path.name for path in marks.iterdir()} == {
        "user-hook",
        "user-mcp",
        "project-hook",
        "project-mcp",
    }


def test_a_missing_login_is_reported_as_such(project):
    project.commit(FILES)
    ran = sandboxed(project, "none", *AUDIT)
    assert (ran["status"], ran["bodies"], project.git("status", "--porcelain")) == (2, [], "")
    assert "`claude` has no valid login" in ran["err"]


def test_broken_settings_are_named_and_not_quoted(baited):
    project, _, _ = baited
    Path(os.environ["HOME"], ".claude/settings.json").write_text('{"apiKeyHelper": "CANARY",}')
    ran = sandboxed(project, "key", *AUDIT)
    assert (ran["status"], ran["bodies"], "CANARY" in ran["err"]) == (2, [], False)
    assert "settings.json (Invalid JSON" in ran["err"]
