"""Paths with braces, placeholders, line numbers and addresses, through links and in commands."""

import os

import pytest

import trueup

FILES = {f"pkg/core/trace/{name}.ts": f"export const {name} = 1\n" * 9 for name in "ab"}


def mended(project, text, old, new):
    project.commit({"AGENTS.md": text + "\n", **FILES})
    project.move(old, new)
    project.mend("--staged")
    assert project.found() == []
    return project.read("AGENTS.md").removesuffix("\n")


@pytest.mark.parametrize("tail", ["{provider}/", "<name>.ts", "{a,b}.ts", "$NAME.ts", "**/*.ts"])
def test_an_open_ended_path_follows_its_folder(project, tail):
    text = f"See `pkg/core/trace/{tail}`."
    assert mended(project, text, "pkg/core", "pkg/kernel") == text.replace("core", "kernel")


def test_a_pattern_may_start_further_down(project):
    text = "See `core/trace/*.ts`."
    assert mended(project, text, "pkg/core/trace", "pkg/core/log") == "See `core/log/*.ts`."


def test_a_choice_in_braces_follows_its_file(project):
    text = "See `pkg/core/trace/{a, b}.ts`."
    result = mended(project, text, "pkg/core/trace/b.ts", "pkg/core/trace/c.ts")
    assert result == "See `pkg/core/trace/{a, c}.ts`."


@pytest.mark.parametrize(
    ("before", "folder", "after"),
    [
        ("```sh\nnode pkg/core/trace/a.ts\n```", "(shop)", "node 'pkg/(shop)/trace/a.ts'"),
        ("```\nnode pkg/core/trace/a.ts\n```", "$id", "node 'pkg/$id/trace/a.ts'"),
        ("Run `tsc --in=pkg/core/trace/a.ts`.", "a b", "--in='pkg/a b/trace/a.ts'`"),
        ('Run `node "pkg/core/trace/a.ts"`.', "[id]", 'node "pkg/[id]/trace/a.ts"`'),
        ("Run `wc pkg/core/trace/*.ts`.", "a&b", "wc 'pkg/a&b/trace/'*.ts`"),
        ("See `pkg/core/trace/a.ts`.", "(shop)", "`pkg/(shop)/trace/a.ts`"),
    ],
)
def test_a_patch_quotes_what_a_shell_would_misread(project, before, folder, after):
    assert after in mended(project, before, "pkg/core", f"pkg/{folder}")


def link(project):
    text = "Read `notes/a.ts` and [this](notes/a.ts).\n"
    project.write({"AGENTS.md": text, **FILES})
    os.symlink("pkg/core/trace", project.path / "notes")
    project.commit()
    return text


def test_a_path_through_a_linked_folder_is_mended_through_it(project):
    text = link(project)
    project.move("pkg/core/trace/a.ts", "pkg/core/trace/c.ts")
    project.mend("--staged")
    assert project.read("AGENTS.md") == text.replace("a.ts", "c.ts")


def test_a_path_ends_with_its_linked_folder(project):
    link(project)
    project.git("rm", "-q", "notes")
    assert ("stale-path", "notes/a.ts") in project.found("--staged")


def test_a_deleted_file_is_not_its_older_namesake(project):
    text = "Tools are listed in `catalog.toml`.\n"
    project.commit({"AGENTS.md": text, "catalog.toml": "a = 1\n", "docs/catalog.toml": "b = 2\n"})
    project.stage({"catalog.toml": None})
    assert project.found("--staged") == [("stale-path", "catalog.toml")]


def test_a_path_is_followed_from_before_its_package_was_renamed(project):
    files = {"old/AGENTS.md": "The settings come from `src/conf.ts`.\n", "old/src/conf.ts": "a"}
    project.commit({**files, "other/src/conf.ts": "b"})
    project.commit({"old/src/conf.ts": None})
    project.move("old", "new")
    project.commit()
    assert project.found() == [("stale-path", "src/conf.ts")]


def test_a_line_past_the_end_is_minor(project):
    text = "See `src/w.js:90`, [this](src/w.js#L80), w.js:41, `src/w.js:40` and e.g. `w.js:99`.\n"
    project.commit({"AGENTS.md": text, "src/w.js": "a\n" * 100})
    project.stage({"src/w.js": "a\n" * 40})
    expected = [("stale-line", each) for each in ("src/w.js:90", "src/w.js#L80", "w.js:41")]
    assert project.found("--staged") == project.found() == expected
    assert project.run("--staged").status == 0


@pytest.mark.parametrize("named_by", ["remote", "manifest"])
def test_an_address_in_the_same_repository_is_followed(project, named_by):
    if named_by == "remote":
        project.git("remote", "add", "origin", "git@github.com:Acme/shop.git")
    else:
        project.write({"go.mod": "module github.com/acme/shop\n"})
    places = ("acme/shop/blob/main", "acme/shop/blob/v1.0", "acme/other/blob/main")
    text = "\n".join(f"https://github.com/{each}/pkg/core/trace/a.ts#L1" for each in places)
    assert mended(project, text, "pkg/core", "pkg/kernel") == text.replace("core", "kernel", 1)


def test_an_address_that_never_worked_is_minor(project):
    project.git("remote", "add", "origin", "https://github.com/acme/shop")
    project.commit({"AGENTS.md": "Read https://github.com/acme/shop/blob/main/install.md.\n"})
    assert [(f["subject"], f["fails"]) for f in project.findings()] == [("install.md", False)]


def test_a_function_in_a_module_is_no_missing_file(project):
    project.commit({"AGENTS.md": "Start in `pkg/core/trace/a.checkToken`.\n", **FILES})
    assert project.found() == []


def test_an_everyday_word_makes_no_placeholder(project):
    text = "Read [this](README.md#feature-flags), then edit `pkg/feature-flags.ts`.\n"
    project.commit({"AGENTS.md": text, "README.md": "# Shop\n", **FILES})
    assert [rule for rule, _ in project.found()] == ["dead-anchor", "missing-path"]


@pytest.mark.parametrize("text", ["Plans are in `docs/plans/`.", "Logs are in `docs/runs.csv`."])
def test_what_waits_for_its_first_run_is_not_missing(project, text):
    project.commit({"AGENTS.md": text, "docs/a.md": "", "run.py": "open('docs/runs.csv', 'w')\n"})
    assert project.found() == []


def test_all_that_a_moved_folder_broke_has_one_cause(project):
    project.commit({"AGENTS.md": "See `pkg/core/trace/a.ts`, [b](pkg/core/trace/b.ts).\n", **FILES})
    project.move("pkg/core", "pkg/kernel")
    causes = [finding.cause for finding in trueup.check(project.path, staged=True).findings]
    assert causes == ["`pkg/core/` moved to `pkg/kernel/` in this change"] * 2
