"""Each hook manager, run for real on what `trueup init` proposes."""

import json
import os
import re
import tomllib
from pathlib import Path

import pytest

from tests.delivery.conftest import shell
from tests.support import Project, program

SOURCE = "--source", "https://github.com/acme/trueup.git", "--rev", "v1"
START = {"AGENTS.md": "Queries live in `src/store.py`.\n", "src/store.py": "x = 1\n"}
THEIRS = "cat > ../their-refs\n"
LAYOUTS = {
    "husky": {".husky/pre-push": THEIRS},
    "husky nested": {"web/.husky/pre-push": THEIRS},
    "lefthook": {"lefthook.yml": "pre-push:\n  commands:\n    theirs:\n      run: 'true'\n"},
    "lefthook toml": {"lefthook.toml": 'source_dir = "ci"\n[pre-push.commands.a]\nrun = "true"\n'},
    "git": {"hooks/pre-push": f"#!/bin/sh\n{THEIRS}"},
}


@pytest.mark.usefixtures("on_path")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_commits_merges_and_pushes_are_audited(project, tmp_path, monkeypatch, layout):
    manager = layout.split()[0]
    folder = Path(program(manager)).parent
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{folder}")
    monkeypatch.setenv("HOME", str(tmp_path))
    project.write(START | LAYOUTS[layout])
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
    ("name", "text"),
    [
        ("lefthook.json", '{\n  "colors": false\n}\n'),
        ("lefthook.json", '{\n  "extends": ["a.yml"]\n}\n'),
        (".config/lefthook.toml", 'extends = ["a.yml"]\n'),
    ],
)
def test_lefthooks_other_formats_keep_their_settings(project, name, text):
    read = json.loads if name.endswith(".json") else tomllib.loads
    project.commit({name: text})
    project.apply(project.run("init", *SOURCE).out)
    extended = [".lefthook/trueup.yml", *read(text).get("extends", [])]
    assert read(project.read(name)) == read(text) | {"extends": extended}


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        (
            {".husky/pre-commit": "", "package.json": '{"prepare": "husky install"}'},
            "npx husky install",
        ),
        ({"lefthook.yml": "", "package.json": '{"lefthook": "2"}'}, "npx lefthook install"),
    ],
)
def test_the_manager_is_activated_as_the_project_installs_it(project, files, ending):
    project.commit(files)
    assert f"| git apply && {ending}\n" in project.run("init", *SOURCE).out


def test_huskys_generated_folder_is_left_alone(project):
    project.commit({"tools/git/hooks/pre-commit": "npm test\n"})
    project.git("config", "core.hooksPath", "tools/git/hooks/_")
    output = project.run("init", *SOURCE).out
    assert ("+++ b/tools/git/hooks/pre-push" in output, "/_/" in output) == (True, False)
    assert "| git apply\n" in output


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


@pytest.mark.parametrize(
    ("signs", "files"),
    [
        (["CLAUDE.md", ".github/copilot-instructions.md"], [".claude/settings.json"]),
        ([".github/copilot-instructions.md"], [".github/hooks/trueup.json"]),
        (
            [".codex/config.toml", "GEMINI.md", ".cursorrules"],
            [".codex/hooks.json", ".gemini/settings.json", ".cursor/hooks.json"],
        ),
    ],
)
def test_each_client_in_use_gets_the_stop_hook_once(project, signs, files):
    project.commit(dict.fromkeys(signs, "\n"))
    output = project.run("init", "--stop-hook", *SOURCE).out
    project.apply(output)
    assert output.count("Add the stop hook") == len(files)
    assert all("trueup stop-hook" in project.read(file) for file in files)
    assert "--stop-hook" not in project.run("init", *SOURCE).out


def test_a_client_needs_trueup_on_the_path_even_beside_pre_commit(project):
    project.commit({".codex/config.toml": ""})
    output = project.run("init", "--stop-hook", *SOURCE).out
    assert "pipx install git+https://github.com/acme/trueup.git@v1" in output
    assert "+++ b/.codex/hooks.json" in output


def test_settings_that_git_ignores_do_not_break_the_patch(project):
    project.commit({"CLAUDE.md": "Be brief.\n", ".gitignore": ".claude/\n"})
    project.write({".claude/settings.json": "{}"})
    result = project.run("init", "--stop-hook", *SOURCE)
    project.apply(result.out)
    assert "Edit .claude/settings.json by hand" in result.err


@pytest.mark.usefixtures("from_a_wheel")
@pytest.mark.parametrize(
    ("manager", "flags", "advice"),
    [
        ("husky", SOURCE, "pipx install git+https://github.com/acme/trueup.git@v1"),
        ("lefthook", SOURCE, "pipx install git+https://github.com/acme/trueup.git@v1"),
        ("pre-commit", (), "ask whoever added this hook"),
    ],
)
def test_a_teammate_without_trueup_is_told_and_let_through(
    project, tmp_path, manager, flags, advice
):
    project.commit({**START, ".husky/pre-push": THEIRS, ".pre-commit-config.yaml": "repos: []\n"})
    project.apply(project.run("init", "--hooks", manager, *flags).out)
    project.stage()
    Project(tmp_path / "remote", git=False).git("init", "-q", "--bare")
    (tools := tmp_path / "tools").mkdir()
    for name in (manager, "node", "git"):
        (tools / name).symlink_to(program(name))
    clean = {"PATH": f"{tools}{os.pathsep}{os.defpath}", "HOME": str(tmp_path)}
    activation = [manager] if manager == "husky" else [manager, "install"]
    assert shell(*activation, cwd=project.path, **clean)[0] == 0
    for line in ("git commit -m Set-up", "git push ../remote main"):
        status, log = shell(*line.split(), cwd=project.path, **clean)
        assert (status, "trueup is not installed" in log, advice in log) == (0, True, True), log
    if manager == "husky":
        assert (tmp_path / "their-refs").read_text().startswith("refs/heads/main ")
