"""A repository's own files never stand in for a program."""

import os

import pytest

from trueup.repo.programs import find_program, trusted_path


def plant(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\ntouch {path}.ran\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("entry", ["", ".", "../bin", "{root}", "{root}/bin", "{root}/docs"])
def test_git_is_not_taken_from_the_repository(project, monkeypatch, entry):
    project.commit({"docs/AGENTS.md": "[a](gone.md)\n"})
    for folder in (".", "bin", "docs"):
        plant(project.path / folder / "git")
    monkeypatch.chdir(project.path / "docs")
    monkeypatch.setenv("PATH", entry.format(root=project.path) + os.pathsep + os.environ["PATH"])
    assert project.found() == [("dead-link", "gone.md")]
    assert list(project.path.rglob("*.ran")) == []


def test_a_missing_git_is_named(project, monkeypatch):
    monkeypatch.setenv("PATH", str(plant(project.path / "bin/git").parent))
    assert "git is not installed" in project.run("hook").err


def test_a_home_folder_that_is_a_repository_keeps_its_programs(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.path))
    own = plant(project.path / ".local/bin/claude")
    path = os.pathsep.join(map(str, [plant(project.path / "claude").parent, own.parent]))
    assert find_program("claude", trusted_path({"PATH": path}, str(project.path))) == str(own)
