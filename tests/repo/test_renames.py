"""Renames that git doesn't see by itself, and files that it stores in another form."""

import gzip
import os
import shutil

import pytest

from tests.support import Project
from trueup.repo import change

LINES = "".join(f"store line {number}\n" for number in range(40))
START = {"AGENTS.md": "Queries live in `src/store.py`.\n", "src/store.py": LINES}
EDITED = {"src/store.py": None, "src/db.py": LINES + "more\n"}


def messages(project, *flags):
    return [finding["message"].rpartition(" in ")[0] for finding in project.findings(*flags)]


MOVED = ["`src/store.py` moved to `src/db.py`"]


@pytest.mark.parametrize("flags", [[], ["--base", "HEAD"]])
def test_a_plain_move_with_an_edit(project, flags):
    project.commit(START)
    project.write(EDITED)
    state = project.git("count-objects"), (project.path / ".git/index").read_bytes()
    assert messages(project, *flags) == MOVED
    assert (project.git("count-objects"), (project.path / ".git/index").read_bytes()) == state


@pytest.mark.parametrize("is_committed", [False, True])
def test_more_renames_than_git_compares(project, monkeypatch, is_committed):
    monkeypatch.setattr(change, "_RENAME_LIMIT", 2)
    others = {f"lib/m{number}.js": f"module {number}\n" * 30 for number in range(5)}
    project.commit(START | others)
    project.stage(EDITED | dict.fromkeys(others) | {p + "x": t + "x" for p, t in others.items()})
    if is_committed:
        project.commit()
    assert messages(project, *["--staged"] * (not is_committed)) == MOVED


def test_a_partial_clone_says_what_it_cannot_tell_until_it_can(project, tmp_path):
    project.commit(START)
    project.commit(EDITED)
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("config", "uploadpack.allowAnySHA1InWant", "true")
    clone = project.clone(tmp_path / "clone", "--filter=blob:none")
    assert messages(clone) == ["`src/store.py` was moved or deleted"]
    assert any("could not tell whether `src/store.py`" in note for note in clone.report()["notes"])
    clone.git("log", "-p")
    assert (messages(clone), clone.report()["notes"]) == (MOVED, [])


def test_the_answer_of_a_killed_git_is_not_kept(project, tmp_path, monkeypatch):
    project.commit(START)
    project.commit(EDITED)
    (tmp_path / "git").write_text(
        f'#!/bin/sh\ncase "$*" in *" -M "*) kill -9 $$;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    (tmp_path / "git").chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        assert messages(project) == ["`src/store.py` was moved or deleted"]
    assert messages(project) == MOVED


def test_a_merge_leaves_a_cached_walk_equal_to_a_fresh_one(project, monkeypatch, tmp_path):
    project.commit(START)
    project.git("checkout", "-qb", "side")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00")
    project.commit(EDITED)
    project.git("checkout", "-q", "main")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-02-01T00:00")
    project.commit({"src/store.py": None})
    project.report()
    project.git("merge", "-q", "--no-edit", "-s", "ours", "side")
    cached = project.report()
    monkeypatch.setenv("TRUEUP_CACHE_DIR", str(tmp_path / "fresh"))
    assert (len(cached["findings"]), cached) == (1, project.report())


def test_a_path_in_a_submodule_moves_with_it(project, tmp_path):
    Project(tmp_path / "inner").commit({"a.md": "a\n"})
    project.git(
        "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "inner", "libs/s"
    )
    project.commit({"AGENTS.md": "See [it](libs/s/a.md).\n"})
    project.move("libs/s", "libs/t")
    project.mend("--staged")
    assert project.read("AGENTS.md") == "See [it](libs/t/a.md).\n"


@pytest.fixture
def encrypted(project):
    project.git("config", "filter.c.clean", "gzip -n")
    project.git("config", "filter.c.smudge", "gunzip")
    text = START["AGENTS.md"] + "See [it](gone.md).\n"
    project.commit({**START, "AGENTS.md": text, ".gitattributes": "AGENTS.md filter=c\n"})
    return project


def test_a_filtered_file_is_read_from_the_disk(encrypted):
    encrypted.move("src/store.py", "src/db.py")
    assert messages(encrypted, "--staged") == MOVED


def test_an_edit_to_a_filtered_file_is_not_blamed_for_its_debt(encrypted):
    encrypted.stage({"AGENTS.md": encrypted.read("AGENTS.md") + "Be brief.\n"})
    report = encrypted.report("--staged")
    assert [finding["fails"] for finding in report["findings"]] == [False]
    assert "through a filter" in report["notes"][0]


def test_a_file_that_was_never_decrypted_gets_a_note(encrypted, tmp_path):
    clone = encrypted.clone(tmp_path / "clone")
    assert gzip.decompress((clone.path / "AGENTS.md").read_bytes())
    report = clone.report()
    assert (report["findings"], "through a filter" in report["notes"][0]) == ([], True)


@pytest.mark.parametrize(
    ("attributes", "encoding"),
    [("text eol=crlf", "cp1252"), ("text working-tree-encoding=UTF-16LE-BOM eol=crlf", "utf-16")],
)
def test_a_patch_applies_to_a_file_that_git_converts(project, attributes, encoding):
    text = "# Rules\r\n\r\nCaf\xe9 queries live in `src/store.py`.\r\n"
    project.commit(
        {**START, "AGENTS.md": text.encode(encoding), ".gitattributes": f"*.md {attributes}"}
    )
    project.commit(EDITED)
    project.mend()
    assert (project.path / "AGENTS.md").read_bytes() == text.replace("store", "db").encode(encoding)
