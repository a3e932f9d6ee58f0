"""History as trueup reads it is what git says, whatever earlier runs left in the cache."""

import os
import subprocess
import tempfile
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import COMMAND, Project
from trueup.repo import cache, removals, timeline, walk
from trueup.repo.former_holders import former_holders
from trueup.repo.git import Git, GitError
from trueup.repo.repository import Repository

PATHS = ("a.py", "b.py", "lib/é c.py")
NAMES = frozenset({"cart", "shop"})
EDIT = st.dictionaries(st.sampled_from(PATHS), st.none() | st.sets(st.sampled_from(sorted(NAMES))))
STEPS = st.tuples(st.sampled_from(["commit", "commit", "write", "back", "merge"]), EDIT)


def take(project, step, edit, number):
    if step == "back":
        project.git("reset", "-q", "--hard", "HEAD~" + str(min(2, len(line(project)) - 1)))
    elif step == "merge":
        project.commit()
        project.commit(message=f"Beside {number}")
        project.git("checkout", "-q", "-b", f"side{number}", "HEAD^")
    for path, words in edit.items():
        if words is not None or (project.path / path).exists():
            project.write({path: None if words is None else " ".join(sorted(words)) + "\n"})
    if step != "write":
        project.commit(message=f"Step {number}")
    if step == "merge":
        project.git("checkout", "-q", "main")
        project.git("merge", "-q", "--no-ff", "--no-edit", f"side{number}")


def line(project):
    return project.git("rev-list", "--first-parent", "HEAD").split()


def text_at(project, commit, path):
    return (
        project.output("show", f"{commit}:{path}") if project.git("ls-tree", commit, path) else ""
    )


def names_in(file, names):
    return names & set(file.text.split())


def holders(project):
    """One run: at each moment, the names that each file held, if it has changed since."""
    with closing(Repository.open(project.path)) as repo:
        history = repo.whole().history
        past = history.timeline
        assert not past.reaches(1000)
        wanted = dict.fromkeys(range(1, len(past.steps)), NAMES)
        found = former_holders(past, history.memo, wanted, bool, names_in)
        answer = {(f.path, moment): f.text for f, moments in found for moment in moments}
        removed = {path: history.find_removal(path) for path in PATHS}
        cache.flush()
        return answer, {path: each.commit for path, each in removed.items() if each}


@settings(max_examples=15)
@given(st.lists(STEPS, min_size=4, max_size=8), st.sampled_from([0, 1, 20]))
def test_any_history_between_runs_gives_the_answers_of_git(tmp_path_factory, steps, quick):
    project = Project(tmp_path_factory.mktemp("walked"))
    project.commit({"README.md": "Text.\n", "a.py": "cart\n", "b.py": "shop\n"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timeline, "_BATCH", 3)
        patch.setattr(removals, "_IN_FULL", 2)
        for module in (timeline, removals, walk):
            patch.setattr(module, "QUICK_TO_DIFF", quick)
        for number, (step, edit) in enumerate(steps):
            take(project, step, edit, number)
            found, removed = holders(project)
            for path in PATHS:
                later = {project.read(path) if (project.path / path).exists() else ""}
                for moment, commit in enumerate(line(project), 1):
                    later.add(text := text_at(project, commit, path))
                    # One that was written again with the same text may be listed too.
                    is_due = text.strip() and len(later) > 1
                    assert found.get((path, moment), None if is_due else text) == text
            with pytest.MonkeyPatch.context() as cold:
                cold.setenv("TRUEUP_CACHE_DIR", str(tmp_path_factory.mktemp("cold")))
                assert holders(project) == (found, removed)


@pytest.fixture
def commands(monkeypatch):
    """The arguments of each git command that trueup starts, with what it was given to read."""
    started, start = [], Git.start

    def record(git, args, **options):
        source = options.get("source")
        started.append((list(args), os.pread(source.fileno(), 9999, 0).split() if source else []))
        return start(git, args, **options)

    monkeypatch.setattr(Git, "start", record)
    return started


def test_a_full_check_diffs_each_commit_once(project, commands):
    project.commit(
        {"AGENTS.md": "Use `CartStore` in `old.py`.\n", "old.py": "class CartStore: 1\n"}
    )
    project.commit({"old.py": None})
    project.commit({"new.py": "x = 1\n"})
    assert project.found() == [("stale-path", "old.py"), ("removed-identifier", "CartStore")]
    diffed = [commit.decode() for args, given in commands if args[0] == "log" for commit in given]
    assert diffed == line(project)


def test_a_later_run_reads_only_the_versions_that_new_commits_replaced(project, monkeypatch):
    project.commit({"a.py": "x\n", "b.py": "y\n"})
    project.commit({"a.py": "x = 1\n"})
    project.commit({"c.py": "z\n"})
    holders(project)
    project.commit({"b.py": "y = 1\n"})
    read, reader = [], Git.read_object
    monkeypatch.setattr(Git, "read_object", lambda *a: read.append(reader(*a)) or read[-1])
    holders(project)
    assert set(read) == {b"y\n"}


def test_a_version_that_could_not_be_read_is_tried_again(project):
    project.commit({"AGENTS.md": "Use `CartStore`.\n", "a.py": "class CartStore: 1\n"})
    blob = project.git("rev-parse", "HEAD:a.py")
    project.commit({"a.py": "x = 1\n"})
    stored = project.path / ".git/objects" / blob[:2] / blob[2:]
    aside = stored.rename(project.path / ".git/aside")
    assert project.found() == []
    aside.rename(stored)
    assert project.found() == [("removed-identifier", "CartStore")]


def test_a_cached_tip_that_git_has_dropped_does_no_harm(project):
    project.commit({"AGENTS.md": "See `old.py`.\n", "old.py": "x\n"})
    project.commit({"old.py": None})
    assert project.found() == [("stale-path", "old.py")]
    project.git("commit", "-q", "--amend", "-m", "Other words")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")
    (found,) = project.findings()
    assert project.git("rev-parse", "HEAD")[:7] in found["message"]


@pytest.mark.parametrize("odd", ["missing", "large"])
def test_many_objects_come_in_order_around_an_odd_one(project, odd):
    files = {f"{number:02}": f"{number}\n" for number in range(40)}
    project.commit(files | {"large": "x" * 100})
    names = [f"HEAD:{name}" for name in (*list(files)[:20], odd, *list(files)[20:])]
    with closing(Git(str(project.path))) as git:
        contents = list(git.read_objects(names, 10))
    assert contents.pop(20) == {"missing": None, "large": b"x" * 11}[odd]
    assert contents == [text.encode() for text in files.values()]


def test_a_check_needs_no_folder_that_it_can_write_to(project, monkeypatch):
    old = {f"{number}.py": f"class CartStore: {number}\n" for number in range(40)}
    project.commit({"AGENTS.md": "Use `CartStore` in `0.py`.\n", **old})
    monkeypatch.setattr(tempfile, "tempdir", os.devnull)
    monkeypatch.setenv("TRUEUP_CACHE_DIR", os.devnull)
    project.stage(dict.fromkeys(old))
    expected = [("stale-path", "0.py"), ("removed-identifier", "CartStore")]
    assert project.found("--staged") == expected
    project.commit()
    assert project.found() == expected


def test_a_full_disk_for_temporary_files_stops_no_commit(project):
    project.commit({"AGENTS.md": "See `0.py`.\n"} | {f"{number}.py": "x\n" for number in range(99)})
    project.stage({"1.py": "y\n"})
    limited = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *COMMAND, "check", "--staged"]
    done = subprocess.run(limited, cwd=project.path, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_long_history_keeps_few_files_open(project, monkeypatch):
    monkeypatch.setattr(timeline, "_BATCH", 1)
    for number in range(30):
        project.commit({"a.py": f"{number}\n"})
    with closing(Repository.open(project.path)) as repo:
        past = repo.whole().history.timeline
        before = len(os.listdir("/dev/fd"))
        assert past.reaches(30)
        assert len(os.listdir("/dev/fd")) - before < 10


def test_a_target_still_answers_after_its_repository_was_closed(project):
    project.commit({"old.py": "x\n"})
    commit = project.commit({"old.py": None})
    with closing(Repository.open(project.path)) as repo:
        history = repo.whole().history
        history.prefetch()
        repo.close()
        assert history.find_removal("old.py").commit == commit


def test_a_graft_changes_the_history_that_a_later_run_reads(project):
    project.commit({"AGENTS.md": "Use `CartStore`.\n", "a.py": "class CartStore: 1\n"})
    tip = project.commit({"a.py": "x = 1\n"})
    assert project.found() == [("removed-identifier", "CartStore")]
    project.git("replace", "--graft", tip)
    assert project.found() == []
    project.git("replace", "--delete", tip)
    assert project.found() == [("removed-identifier", "CartStore")]


def test_an_old_commit_that_cannot_be_read_hides_no_recent_one(project, monkeypatch):
    monkeypatch.setattr(timeline, "_BATCH", 2)
    project.commit({"old/a.py": "x\n"})
    lost = project.git("rev-parse", "HEAD:old")
    project.commit({"old/a.py": "y\n"})
    project.commit({"AGENTS.md": "Hello.\n"})
    project.commit({"a.py": "class CartStore: 1\n"})
    project.commit({"AGENTS.md": "Use `CartStore`.\n"})
    project.commit({"a.py": "x = 1\n"})
    (project.path / ".git/objects" / lost[:2] / lost[2:]).unlink()
    assert project.found() == [("removed-identifier", "CartStore")]


def test_a_control_character_in_a_name_hides_nothing_else_of_its_commit(project):
    project.commit({"AGENTS.md": "See `old.py`.\n", "old.py": "x\n"})
    project.commit({"a\x01b.txt": "y\n", "old.py": None})
    assert project.found() == [("stale-path", "old.py")]


def test_a_background_command_that_failed_says_so_each_time(project):
    with closing(Git(str(project.path))) as git:
        job = git.in_background("rev-list", "nowhere", "--")
        for _ in range(2):
            with pytest.raises(GitError, match="nowhere"):
                job.text()
