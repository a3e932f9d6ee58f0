"""The hook, under real git: who is blamed, and the way out of a stopped commit."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from tests.support import COMMAND, Project

LINES = "".join(f"line {number}\n" for number in range(30))
START = {
    "AGENTS.md": "# Rules\nQueries live in `src/store.py`.\nBe brief.\n",
    "src/store.py": LINES,
}


def with_hooks(project):
    for name in ("pre-commit", "pre-merge-commit", "pre-push"):
        file = project.path / ".git/hooks" / name
        flag = '--pre-push "$1"' if name == "pre-push" else ""
        file.write_text(f"#!/bin/sh\nexec {shlex.join(COMMAND)} hook {flag}\n")
        file.chmod(0o755)
    return project


def attempt(project, *args):
    done = subprocess.run(["git", *args], cwd=project.path, capture_output=True, timeout=120)
    return done.returncode == 0, (done.stdout + done.stderr).decode()


def force(project, files=None):
    project.stage(files)
    project.git("commit", "-q", "--no-verify", "--allow-empty", "-m", "Change")


@pytest.fixture
def hooked(tmp_path):
    project = Project(tmp_path / "the shop's")
    project.commit(START)
    Project(tmp_path / "remote", git=False).git("init", "-q", "--bare")
    project.git("remote", "add", "origin", tmp_path / "remote")
    return with_hooks(project)


def paste(project, output):
    """Run the last line in a subfolder, with nothing but git on the PATH."""
    tools = project.path.parent / "tools"
    tools.mkdir()
    (tools / "git").symlink_to(shutil.which("git"))
    command = ["/bin/sh", "-c", output.rstrip().rpartition("\n")[2]]
    variables = os.environ | {"PATH": str(tools)}
    return subprocess.run(command, cwd=project.path / "src", env=variables, capture_output=True)


@pytest.mark.parametrize("unstaged", ["Be brief.", "Be kind."])
def test_the_pasted_command_stages_the_fix_and_keeps_other_edits(hooked, unstaged):
    hooked.move("src/store.py", "src/db.py")
    hooked.write({"AGENTS.md": START["AGENTS.md"].replace("Be brief.", unstaged)})
    passed, output = attempt(hooked, "commit", "-m", "Move")
    assert (passed, "store" in hooked.read("AGENTS.md")) == (False, True)
    assert paste(hooked, output).returncode == 0
    assert attempt(hooked, "commit", "-m", "Move")[0]
    fixed = START["AGENTS.md"].replace("store", "db")
    assert hooked.output("show", "HEAD:AGENTS.md") == fixed
    assert hooked.read("AGENTS.md") == fixed.replace("Be brief.", unstaged)


def test_an_unstaged_edit_of_the_same_line_is_never_lost(hooked):
    hooked.move("src/store.py", "src/db.py")
    hooked.write({"AGENTS.md": (mine := START["AGENTS.md"].replace("Queries", "All queries"))})
    output = attempt(hooked, "commit", "-m", "Move")[1]
    assert "an unstaged edit is in the way" in output
    assert b"does not apply" in paste(hooked, output).stderr
    assert (hooked.read("AGENTS.md"), hooked.output("show", ":AGENTS.md")) == (
        mine,
        START["AGENTS.md"],
    )


def test_the_command_works_after_commit_all(hooked):
    hooked.move("src/store.py", "src/db.py")
    hooked.write({"AGENTS.md": START["AGENTS.md"].replace("Queries", "All queries")})
    assert paste(hooked, attempt(hooked, "commit", "-am", "Move")[1]).returncode == 0
    assert attempt(hooked, "commit", "-m", "Move")[0]
    assert "All queries live in `src/db.py`" in hooked.output("show", "HEAD:AGENTS.md")


def test_a_patch_that_is_piped_in_a_subfolder_comes_with_a_note(hooked, monkeypatch):
    hooked.move("src/store.py", "src/db.py")
    monkeypatch.chdir(hooked.path / "src")
    assert "repository's root" in hooked.run("--staged", "--format", "patch").err


@pytest.mark.parametrize("how", [[], ["--squash"]])
def test_a_merge_is_not_blamed_for_the_other_side(hooked, how):
    hooked.git("checkout", "-qb", "side")
    hooked.move("src/store.py", "src/db.py")
    force(hooked)
    hooked.git("checkout", "-q", "main")
    force(hooked, {"other.txt": "x"})
    assert attempt(hooked, "merge", "--no-edit", *how, "side")[0]
    assert attempt(hooked, "commit", "--allow-empty", "-m", "Join")[0]


def test_a_merge_is_blamed_for_what_neither_side_had(hooked):
    force(hooked, {"src/cart.py": "cart\n" * 9})
    hooked.git("checkout", "-qb", "side")
    force(hooked, {"src/cart.py": None})
    hooked.git("checkout", "-q", "main")
    force(hooked, {"CLAUDE.md": "The cart is in `src/cart.py`.\n"})
    passed, output = attempt(hooked, "merge", "--no-edit", "side")
    assert (passed, "`src/cart.py` was deleted" in output) == (False, True)


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_a_push_is_not_blamed_for_commits_that_the_remote_has(hooked, how):
    hooked.git("checkout", "-qb", "topic")
    force(hooked, {"topic.txt": "x"})
    hooked.git("checkout", "-q", "main")
    hooked.move("src/store.py", "src/db.py")
    force(hooked)
    hooked.git("push", "-q", "--no-verify", "origin", "main", "topic")
    hooked.git("checkout", "-q", "topic")
    hooked.git("-c", "core.editor=true", how, "main")
    assert attempt(hooked, "push", "-f", "origin", "topic")[0]
    force(hooked, {"CLAUDE.md": "See [it](gone.md).\n"})
    passed, output = attempt(hooked, "push", "origin", "topic")
    assert (passed, "gone.md" in output, "store.py" in output) == (False, True, False)


def test_pre_commit_describes_a_push_in_variables(hooked, monkeypatch):
    force(hooked, {"CLAUDE.md": "See [it](gone.md).\n"})
    monkeypatch.setenv("PRE_COMMIT_REMOTE_NAME", "origin")
    monkeypatch.setenv("PRE_COMMIT_LOCAL_BRANCH", "refs/heads/main")
    assert [each["fails"] for each in hooked.findings("hook")] == [False]
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD~")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "HEAD")
    assert [each["fails"] for each in hooked.findings("hook")] == [True]
    hooked.git("push", "-q", "--no-verify", "origin", "main:other")
    assert hooked.findings("hook") == []


def test_a_first_push_and_a_push_of_rewritten_history_pass(hooked):
    force(hooked, {"CLAUDE.md": "See [it](gone.md).\n"})
    passed, output = attempt(hooked, "push", "origin", "main")
    assert (passed, "no finding stops the push" in output) == (True, True)
    hooked.git("checkout", "-q", "--orphan", "fresh")
    force(hooked)
    assert attempt(hooked, "push", "-f", "origin", "fresh:main")[0]


def test_a_file_that_is_only_meant_to_be_added_is_not_in_the_commit(hooked):
    hooked.write(
        {".claude/skills/go/SKILL.md": "---\nname: go\ndescription: Go.\n---\n", "a.md": "a"}
    )
    hooked.git("add", "-N", ".")
    assert attempt(hooked, "commit", "--allow-empty", "-m", "Other")[0]
    hooked.write({"CLAUDE.md": "See [it](a.md).\n"})
    hooked.git("add", "CLAUDE.md")
    assert not attempt(hooked, "commit", "-m", "Link")[0]


@pytest.mark.parametrize("mode", ["--literal-pathspecs", "--icase-pathspecs", "--glob-pathspecs"])
def test_a_front_end_s_pathspec_mode_changes_no_verdict(hooked, mode):
    hooked.stage({".gitignore": "build/\n", "CLAUDE.md": "See [it](build/report.html).\n"})
    assert attempt(hooked, mode, "commit", "-m", "Link")[0]


NAMES = ["cart", "order", "price"]


class Team(RuleBasedStateMachine):
    """Each page links to one module. A fault is a link whose target a commit's tree lacks."""

    stopped = 0

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=os.environ["TRUEUP_CACHE_DIR"]))
        self.project = project = Project(self.folder / "work")
        modules = {f"{name}/v0.py": f"{name}\n" * 20 for name in NAMES}
        project.commit(modules | {f"{name}/AGENTS.md": "See [it](v0.py).\n" for name in NAMES})
        project.git("clone", "-q", "--bare", ".", self.folder / "remote")
        project.git("remote", "add", "origin", self.folder / "remote")
        project.git("branch", "side")
        project.git("push", "-q", "origin", "main", "side")
        with_hooks(project)
        self.branch, self.other, self.serial = "main", "side", 0

    def faults(self, tree):
        git = self.project.git
        paths = git("ls-tree", "-r", "--name-only", tree).split()
        targets = (f"{n}/{git('show', f'{tree}:{n}/AGENTS.md')[9:-2]}" for n in NAMES)
        return {target for target in targets if target not in paths}

    def judge(self, arguments, result, bases):
        introduced = self.faults(result).difference(*map(self.faults, bases))
        passed, output = attempt(self.project, *arguments)
        assert passed == (not introduced), output
        Team.stopped += not passed
        return passed

    def commit(self, *flags):
        self.project.stage()
        arguments = "commit", "--allow-empty", "-m", "Change", *flags
        if not self.judge(arguments, self.project.git("write-tree"), ["HEAD"]):
            self.project.git(*arguments, "--no-verify")

    @rule(name=st.sampled_from(NAMES), updates_page=st.booleans(), amends=st.booleans())
    def rename(self, name, updates_page, amends):
        self.serial += 1
        old = next((self.project.path / name).glob("*.py"))
        self.project.move(old, f"{name}/v{self.serial}.py")
        if updates_page:
            self.project.write({f"{name}/AGENTS.md": f"See [it](v{self.serial}.py).\n"})
        is_shared = self.project.git("branch", "-a", "--contains", "HEAD").count("\n")
        self.commit(*["--amend"] * (amends and not is_shared))

    @rule()
    def switch_and_commit(self):
        self.branch, self.other, self.serial = self.other, self.branch, self.serial + 1
        self.project.git("checkout", "-q", self.branch)
        self.project.write({f"note{self.serial}.txt": f"{self.serial}\n"})
        self.commit()

    @precondition(lambda self: self.serial)
    @rule()
    def merge(self):
        is_clean, tree = attempt(self.project, "merge-tree", "--write-tree", "HEAD", self.other)
        arguments = "merge", "--no-ff", "--no-edit", self.other
        if is_clean and not self.judge(arguments, tree.strip(), ["HEAD", self.other]):
            self.project.git("merge", "--abort")

    @precondition(lambda self: self.serial)
    @rule()
    def rebase(self):
        if not attempt(self.project, "rebase", self.other)[0]:
            self.project.git("rebase", "--abort")

    @precondition(lambda self: self.serial)
    @rule()
    def push(self):
        git, tips = self.project.git, ["origin/main", "origin/side"]
        shared = git("merge-base", "--all", "HEAD", *tips).split()
        arguments = "push", "-f", "origin", self.branch
        if not self.judge(arguments, "HEAD", [*shared, f"origin/{self.branch}"]):
            git(*arguments, "--no-verify")

    @rule()
    def a_cached_run_equals_a_fresh_one(self):
        cached = self.project.report()
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TRUEUP_CACHE_DIR", tempfile.mkdtemp(dir=self.folder))
            assert self.project.report() == cached
        assert len(cached["findings"]) == len(self.faults("HEAD"))

    def teardown(self):
        self.a_cached_run_equals_a_fresh_one()


def test_only_what_introduces_a_fault_is_stopped():
    quick = settings(max_examples=6, stateful_step_count=14, phases=[Phase.generate])
    run_state_machine_as_test(Team, settings=quick)
    assert Team.stopped
