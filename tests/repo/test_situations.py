"""The states that a repository can be in."""

import os
import shutil
import subprocess

import pytest

from tests.support import COMMAND, Project, trueup

START = {"AGENTS.md": "See `src/store.py`.\n", "src/store.py": "store", "src/app.py": "app"}
STALE = [("stale-path", "src/store.py")]


@pytest.fixture
def drifted(project):
    project.commit(START)
    project.move("src/store.py", "src/kv.py")
    project.commit()
    return project


def test_in_a_subfolder(drifted):
    inside = Project(drifted.path / "src", git=False)
    assert inside.found() == inside.found("../AGENTS.md") == STALE
    assert inside.found("app.py") == []


def test_in_a_linked_worktree(drifted, tmp_path):
    drifted.git("worktree", "add", "-q", tmp_path / "linked", "HEAD~")
    linked = Project(tmp_path / "linked", git=False)
    linked.stage({"src/store.py": None})
    assert linked.found("--staged") == STALE


def test_a_shallow_clone_says_what_it_lacks(drifted, tmp_path):
    clone = drifted.clone(tmp_path / "shallow", "--depth=1")
    assert "shallow" in clone.report()["notes"][0]
    assert clone.found() == [("missing-path", "src/store.py")]
    clone.git("fetch", "-q", "--unshallow")
    assert (clone.found(), clone.report()["notes"]) == (STALE, [])


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing(drifted, tmp_path, kind):
    drifted.git("config", "uploadpack.allowFilter", "true")
    clone = drifted.clone(tmp_path / "partial", f"--filter={kind}")
    packs = sorted((clone.path / ".git/objects/pack").iterdir())
    report = clone.report()
    assert [finding["subject"] for finding in report["findings"]] == ["src/store.py"]
    assert report["findings"][0]["fails"] or report["notes"]
    assert sorted((clone.path / ".git/objects/pack").iterdir()) == packs


def test_before_the_first_commit(project):
    project.stage({"AGENTS.md": "[a](gone.md)\n"})
    assert project.found("--staged") == project.found() == [("dead-link", "gone.md")]
    assert "no commit" in project.report()["notes"][0]


def test_without_git(tmp_path):
    folder = Project(tmp_path / "plain", git=False)
    folder.write({"AGENTS.md": "[a](gone.md) [b](out/b.md)\n", ".gitignore": "out/\n"})
    folder.write({"out/AGENTS.md": "[c](gone.md)\n"})
    assert folder.found() == [("dead-link", "gone.md")]
    assert "not in a git repository" in folder.report()["notes"][0]
    assert "--staged needs a git repository" in folder.run("--staged").err


def test_a_merge_answers_only_for_what_neither_side_had(project):
    project.commit({"AGENTS.md": "Be brief.\n", "src/store.py": "store", "src/app.py": "app"})
    project.git("checkout", "-qb", "side")
    project.commit({"AGENTS.md": "See `src/store.py` and [debt](gone.md).\n"})
    project.git("checkout", "-q", "main")
    project.commit({"src/store.py": None})
    project.git("merge", "-q", "--no-commit", "side")
    assert project.found("--staged") == STALE


def test_staged_reads_the_index_and_base_the_working_tree(project):
    project.commit(START)
    project.move("src/store.py", "src/kv.py")
    project.write({"AGENTS.md": "See `src/kv.py`.\n"})
    assert (project.found("--staged"), project.found("--base", "HEAD")) == (STALE, [])


def test_a_move_that_git_was_not_told_of(project):
    project.commit(START)
    os.rename(project.path / "src/store.py", project.path / "src/kv.py")
    for flags in ([], ["--base", "main"]):
        assert "moved to `src/kv.py`" in project.findings(*flags)[0]["message"]


def test_base_means_the_merge_base(project):
    project.commit({**START, "AGENTS.md": "[debt](gone.md) `src/store.py`\n"})
    project.git("checkout", "-qb", "side")
    removal = project.commit({"src/store.py": None})
    project.git("checkout", "-q", "main")
    project.commit({"gone.md": "mended on main only"})
    project.git("checkout", "-q", "side")
    (finding,) = project.findings("--base", "main")
    assert finding["message"] == f"`src/store.py` was deleted in {removal[:7]}"


def test_a_sparse_checkout_hides_nothing(project):
    project.commit({**START, "docs/AGENTS.md": "[a](gone.md)\n"})
    project.git("sparse-checkout", "set", "nothing")
    assert not (project.path / "src").exists()
    assert project.found() == [("dead-link", "gone.md")]


def test_paths_in_a_submodule_are_not_missing(project):
    commit = project.commit({"AGENTS.md": "See [it](lib/docs/guide.md) and `lib/src/a.py`.\n"})
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")
    (project.path / "lib").mkdir()
    assert project.found() == project.found("--staged") == []


def test_no_read_follows_a_folder_that_became_a_link(project, tmp_path):
    project.commit({"docs/AGENTS.md": "Be brief.\n"})
    Project(tmp_path / "outside", git=False).write({"AGENTS.md": "[private](private.md)\n"})
    shutil.rmtree(project.path / "docs")
    os.symlink(tmp_path / "outside", project.path / "docs")
    assert "private" not in project.run("--format", "json").out


def test_the_repository_can_make_git_run_nothing(drifted, tmp_path):
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    program.chmod(0o755)
    drifted.commit({".gitattributes": "* filter=x diff=x\n"})
    drifted.git("mv", "src/app.py", "src/main.py")
    drifted.write({"src/main.py": "ap", "src/kv.py": "stork"})
    keys = "core.fsmonitor core.pager diff.external diff.x.textconv diff.x.command gpg.program"
    for key in [*keys.split(), "filter.x.clean", "filter.x.smudge", "filter.x.process"]:
        drifted.git("config", key, program)
    drifted.git("config", "filter.x.required", "true")
    for flags in ([], ["--staged"], ["--base", "HEAD~2"]):
        assert drifted.run(*flags).status in (0, 1)
    assert not (tmp_path / "ran").exists()


def test_a_broken_repository_is_not_passed(drifted):
    (drifted.path / ".git/HEAD").write_text("junk")
    assert drifted.run().status == 2


@pytest.mark.parametrize("damage", ["corrupt", "not a folder"])
def test_a_bad_cache_changes_nothing(drifted, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("TRUEUP_CACHE_DIR", str(cache := tmp_path / "cache"))
    expected = drifted.run("--format", "json").out
    files = [path for path in cache.rglob("*") if path.is_file()]
    assert files
    for path in files:
        path.write_bytes(path.read_bytes().replace(b"kv", b"xx").replace(b"store", b"other"))
    if damage == "not a folder":
        monkeypatch.setenv("TRUEUP_CACHE_DIR", str(files[0]))
    assert drifted.run("--format", "json").out == expected


def test_the_cache_follows_new_and_rewritten_history(drifted):
    assert drifted.found() == STALE
    drifted.commit({"AGENTS.md": "See `src/store.py` and `src/app.py`.\n"})
    drifted.commit({"src/app.py": None})
    assert len(drifted.found()) == 2
    drifted.git("checkout", "-q", "--orphan", "fresh")
    drifted.commit()
    assert {rule for rule, _ in drifted.found()} == {"missing-path"}


def test_runs_at_once_agree(drifted):
    command = [*COMMAND, "-C", drifted.path, "--format", "json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    outputs = {run.communicate()[0] for run in runs}
    assert outputs == {trueup("-C", drifted.path, "--format", "json").out}


@pytest.mark.parametrize(
    "edit",
    [
        {"AGENTS.md": "See `src/kv.py`.\n"},
        {"src/store.py": "back, and untracked"},
        {".gitignore": "store.py\n"},
        {".git/info/exclude": "store.py\n"},
        {"trueup.toml": 'exclude = ["AGENTS.md"]'},
    ],
)
def test_remembered_findings_follow_every_kind_of_edit(drifted, edit):
    drifted.commit({".gitignore": "", "trueup.toml": ""})
    first = drifted.run("--format", "sarif").out
    assert drifted.run("--format", "sarif").out == first
    assert drifted.found() == STALE
    drifted.write(edit)
    assert drifted.found() == []
