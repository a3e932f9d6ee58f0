"""A search that builds on earlier runs finds what a first one would."""

import os
import time
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import Project
from trueup.facts.files import Files
from trueup.facts.usage import holds, unused
from trueup.repo import cache, git_trees
from trueup.repo.memo import Memo
from trueup.repo.repository import Repository
from trueup.repo.tree import MAX_FILE_BYTES

NAMES = ("cart_total", "ShopPort", "retry-limit")
PATHS = ("a.py", "b.py", "lib/c.py", "tests/test_d.py")
EDITS = st.tuples(
    st.sampled_from(PATHS),
    st.none() | st.sets(st.sampled_from(NAMES)),
    st.sampled_from(["write", "stage", "commit", "restore"]),
    st.sets(st.sampled_from(NAMES), min_size=1),
)


def ask(project, names=NAMES, meanwhile=lambda tree: None):
    """One run: the files with each name, and the names that none uses."""
    with closing(Repository.open(project.path)) as repo:
        tree = repo.whole().tree
        assert tree.entries
        meanwhile(tree)
        answers = {name: tree.containing(name) for name in names}, unused(tree, names, holds)
        cache.flush()
        return answers


def on_disk(project, names=NAMES):
    texts = {path: project.read(path) for path in PATHS if (project.path / path).exists()}
    holders = {name: sorted(path for path in texts if name in texts[path]) for name in names}
    return holders, {name for name in names if not holders[name]}


@settings(max_examples=20)
@given(st.lists(EDITS, min_size=3, max_size=7))
def test_any_edits_between_runs_give_the_answers_of_a_first_run(tmp_path_factory, edits):
    project = Project(tmp_path_factory.mktemp("edited"))
    project.commit({"README.md": "Text.\n", "a.py": "cart_total\n", "b.py": "x\n"})
    ask(project)
    for path, words, step, asked in edits:
        if words is not None or (project.path / path).exists():
            project.write({path: None if words is None else " ".join(sorted(words)) + "\n"})
        if step == "restore":
            project.git("reset", "-q", "--hard")
        elif step != "write":
            getattr(project, step)()
        assert ask(project, asked) == on_disk(project, asked)
    assert ask(project) == on_disk(project)


def test_a_later_run_reads_only_the_files_that_changed(project, monkeypatch):
    project.commit({"a.py": "cart_total\n", "b.py": "x\n", "lib/c.py": "y\n"})
    ask(project)
    project.commit({"b.py": "ShopPort\n"})
    read, reader = set(), git_trees.read_from_disk
    monkeypatch.setattr(git_trees, "read_from_disk", lambda *a: read.add(a[1]) or reader(*a))
    monkeypatch.setattr(git_trees.WorkTree, "_grep", lambda *_: pytest.fail("git searched"))
    assert ask(project) == on_disk(project)
    assert read == {"b.py"}


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_does_not_watch_is_read_each_time(project, flag):
    project.commit({"a.py": "x\n"})
    project.git("update-index", flag, "a.py")
    assert "ShopPort" in ask(project)[1]
    project.write({"a.py": "ShopPort\n"})
    assert "ShopPort" not in ask(project)[1]


def test_an_edit_during_a_run_is_not_stored_as_the_committed_text(project):
    project.commit({"a.py": "cart_total\n"})

    def edit(tree):
        project.write({"a.py": "ShopPort\n"})
        os.utime(project.path / "a.py", ns=(time.time_ns(),) * 2)  # The disk's clock is coarse.

    ask(project, meanwhile=edit)
    project.git("checkout", "a.py")
    assert ask(project) == on_disk(project)


def test_unsaved_text_is_searched_and_is_not_stored(project):
    project.commit({"a.py": "cart_total\n"})
    for _ in ("cold", "from the cache"):
        holders, gone = ask(project, meanwhile=lambda t: t.show_unsaved({"a.py": b"ShopPort\n"}))
        assert (holders["ShopPort"], gone) == (["a.py"], {"cart_total", "retry-limit"})
        assert ask(project) == on_disk(project)


def test_a_search_of_the_index_ignores_what_is_not_staged(project):
    project.stage(
        {"a.py": "cart_total\n", "b.py": "cart_total\n", "c.py": "x\n", "d.py": "cart_total"}
    )
    project.write({"a.py": "x\n", "c.py": "cart_total\n", "d.py": None, "e.py": "cart_total\n"})
    with closing(Repository.open(project.path)) as repo:
        assert repo.staged().tree.containing("cart_total") == ["a.py", "b.py", "d.py"]


def among_many(project):
    """More files than are read one by one. The sample takes none of the others."""
    project.commit({f"filler/{number}.py": "x\n" for number in range(250)} | {"0.py": "x\n"})


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_git_narrows_a_search_without_losing_a_name(project, encoding, staged):
    among_many(project)
    text = "é = cart_total  # ShopPort\nretry-limited = 1\n"
    project.commit({"a.py": text.encode(encoding)})
    with closing(Repository.open(project.path)) as repo:
        tree = repo.target(staged=staged).tree
        assert list(tree.may_hold_words(["cart_total"])) == ["a.py"]
        assert unused(tree, NAMES, holds) == {"ShopPort", "retry-limit"}


def test_a_narrowed_search_sees_what_git_does_not(project):
    among_many(project)
    project.commit({"a.py": "x\n", "b.py": "x\n"})
    project.git("update-index", "--assume-unchanged", "a.py")
    project.write({"a.py": "cart_total\n", "c.py": "retry-limit\n"})
    assert not ask(project, meanwhile=lambda tree: tree.show_unsaved({"b.py": b"ShopPort\n"}))[1]


def test_a_narrowed_search_reads_a_link_that_became_a_file(project):
    (project.path / "a.py").symlink_to("0.py")
    among_many(project)
    project.write({"a.py": None})
    project.write({"a.py": "cart_total\n"})
    with closing(Repository.open(project.path)) as repo:
        assert list(repo.whole().tree.may_hold_words(["cart_total"])) == ["a.py"]


def test_a_name_that_stays_in_an_edited_file_needs_no_search_of_the_tree(project, monkeypatch):
    among_many(project)
    project.commit({"a.py": "cart_total\n"})
    ask(project)
    project.commit({"a.py": "cart_total = 1\n"})
    monkeypatch.setattr(git_trees.WorkTree, "_grep", lambda *_: pytest.fail("git searched"))
    assert ask(project) == on_disk(project)


def lengths(project, meanwhile=lambda tree: None):
    with closing(Repository.open(project.path)) as repo:
        files = Files(tree := repo.whole().tree)
        files.keep_measurements()
        meanwhile(tree)
        answers = {path: files.count_lines(path) for path in tree.paths}, list(files.unread)
        cache.flush()
        return answers


def test_a_file_is_measured_again_only_when_it_changes(project, monkeypatch):
    project.commit({"a.py": "x\n", "b.py": "x\n", "c.py": "x\n"})
    lengths(project)
    project.commit({"b.py": "x\n" * 2})
    project.write({"c.py": "x\n" * 3})
    read, reader = set(), git_trees.read_from_disk
    monkeypatch.setattr(git_trees, "read_from_disk", lambda *a: read.add(a[1]) or reader(*a))
    assert lengths(project) == ({"a.py": 1, "b.py": 2, "c.py": 3}, [])
    assert read == {"b.py", "c.py"}


def test_an_edit_during_a_run_is_not_stored_as_the_committed_length(project):
    project.commit({"a.py": "x\n"})

    def edit(tree):
        project.write({"a.py": "x\ny\n"})
        os.utime(project.path / "a.py", ns=(time.time_ns(),) * 2)

    lengths(project, meanwhile=edit)
    project.git("checkout", "a.py")
    assert lengths(project) == ({"a.py": 1}, [])


def test_a_file_that_cannot_be_measured_is_named_on_every_run(project):
    project.commit({"big.py": "x" * (MAX_FILE_BYTES + 1)})
    assert lengths(project) == lengths(project) == ({"big.py": 0}, ["big.py"])


def test_a_memo_keeps_a_result_and_not_a_failure():
    memo = Memo("trial")
    assert (memo.get("kept", lambda: 0), memo.get("failed", lambda: None)) == (0, None)
    cache.flush()
    later = Memo("trial")
    assert (later.get("kept", lambda: 1), later.get("failed", lambda: 2)) == (0, 2)
