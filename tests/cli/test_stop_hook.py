import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import COMMAND, ROOT, program
from trueup.cli.main import main


@pytest.fixture
def drifted(project):
    project.commit({"AGENTS.md": "See `src/store.py`, [debt](gone.md).\n", "src/store.py": "store"})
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


def test_the_manuals_recipe_under_the_real_claude_code(drifted, tmp_path):
    settings = re.search(r"(?s)```json\n(.*?)```", (ROOT / "docs/hooks.md").read_text())[1]
    drifted.write({".claude/settings.json": settings})
    launcher = tmp_path / "home/bin/trueup"
    launcher.parent.mkdir(parents=True)
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m trueup "$@"\n')
    launcher.chmod(0o755)
    folders = [str(Path(program(name)).parent) for name in ("claude", "ip", "git")]
    environment = {
        "PATH": os.pathsep.join([str(launcher.parent), *folders]),
        "HOME": str(tmp_path / "home"),
        "PYTHONPATH": f"{ROOT / 'src'}{os.pathsep}{ROOT}",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    namespace = [program("unshare"), "--net", *["--map-root-user"] * (os.getuid() != 0)]
    double = [sys.executable, "-m", "tests.auditors.differential.claude_sandbox", "key"]
    command = [*namespace, *double, "claude", "-p", "Finish."]
    done = subprocess.run(
        command, cwd=drifted.path, env=environment, capture_output=True, check=True
    )
    result = json.loads(done.stdout)
    told = ["moved to `src/kv.py`" in json.dumps(body) for body in result["bodies"]]
    assert (result["status"], told.count(True), told[-1]) == (0, 1, True), result["err"]
