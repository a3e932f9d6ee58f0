"""Each hook manager, run for real on what `trueup init` proposes."""

import json
import os
import re
from pathlib import Path

import pytest

from tests.delivery.conftest import shell
from tests.support import Project, program

SOURCE = "--source", "https://github.com/acme/trueup.git", "--rev", "v1"
START = {"AGENTS.md": "Queries live in `src/store.py`.\n", "src/store.py": "x = 1\n"}
THEIRS = "cat > ../their-refs\n"
MANAGERS = {
    "husky": {".husky/pre-push": THEIRS},
    "lefthook": {"lefthook.yml": "pre-push:\n  commands:\n    theirs:\n      run: 'true'\n"},
    "git": {"hooks/pre-push": f"#!/bin/sh\n{THEIRS}"},
}


@pytest.mark.usefixtures("on_path")
@pytest.mark.parametrize("manager", MANAGERS)
def test_commits_merges_and_pushes_are_audited(project, tmp_path, monkeypatch, manager):
    folder = Path(program(manager)).parent
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{folder}")
    monkeypatch.setenv("HOME", str(tmp_path))
    project.write(START | MANAGERS[manager])
    if manager == "git":
        (project.path / "hooks/pre-push").chmod(0o755)
    project.commit()
    Project(tmp_path / "remote", git=False).git("init", "-q", "--bare")
    project.git("remote", "add", "origin", tmp_path / "remote")
    project.git("push", "-q", "origin", "main")
    if manager == "git":
        project.git("config", "core.hooksPath", "hooks")

    def run(line):
        status, log = shell("bash", "-c", line, cwd=project.path)
        return status == 0, log

    command = re.search(r"(?m)^#   (trueup init.*)", project.run("init", *SOURCE).out)[1]
    assert run(command.replace("npx ", ""))[0]
    assert run("git add -A && git commit -m Set-up && git push origin main")[0]
    assert "diff --git" not in project.run("init", *SOURCE).out
    if manager != "lefthook":
        assert (tmp_path / "their-refs").read_text().startswith("refs/heads/main ")

    for line in (
        "git rm -q src/store.py && git commit -m Delete",
        "git commit -q --no-verify -m Delete && git push origin main",
        "git checkout -qb side HEAD~ && echo 'See `src/store.py`.' > CLAUDE.md && git add -A"
        " && git commit -qm Mention && git merge --no-edit main",
    ):
        passed, log = run(line)
        assert (passed, "`src/store.py` was deleted" in log) == (False, True), log


@pytest.mark.parametrize(
    "extends", ["extends: [a.yml]\n", "extends:\n  - a.yml\n", "extends: []\n"]
)
def test_lefthook_keeps_what_it_extends(project, extends):
    import yaml

    project.commit({"lefthook.yml": extends})
    project.apply(project.run("init", *SOURCE).out)
    listed = yaml.safe_load(project.read("lefthook.yml"))["extends"]
    assert listed == [".lefthook/trueup.yml", *yaml.safe_load(extends)["extends"]]


@pytest.mark.parametrize(
    "settings",
    [None, {}, {"model": "a"}, {"hooks": {"PreToolUse": []}}, {"hooks": {"Stop": [{"hooks": []}]}}],
)
def test_the_stop_hook_is_offered_and_joins_the_settings(project, settings):
    project.write({"CLAUDE.md": "Be brief.\n"})
    if settings is not None:
        project.write({".claude/settings.json": json.dumps(settings, indent=2)})
    project.commit()
    assert "With --stop-hook, Claude Code would" in project.run("init", *SOURCE).out
    project.apply(project.run("init", "--stop-hook", *SOURCE).out)
    written = json.loads(project.read(".claude/settings.json"))
    ours, *theirs = written["hooks"]["Stop"]
    assert ours == {"hooks": [{"type": "command", "command": "trueup stop-hook"}]}
    assert theirs == (settings or {}).get("hooks", {}).get("Stop", [])
    assert written.keys() == {"hooks", *(settings or {})}
    assert "--stop-hook" not in project.run("init", *SOURCE).out
