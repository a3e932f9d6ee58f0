"""Ordinary commits: those that must pass, and those that must not."""

import json
import os

import pytest


def commit_with(project, text, paths, doc="AGENTS.md"):
    project.commit(
        {doc: f"# Project\n\n{text}\n", **{p: f"This is {p}.\n" * 9 for p in paths.split()}}
    )


def change(project, old, new):
    project.move(old, new) if new else project.git("rm", "-rq", old)


@pytest.mark.parametrize(
    "text",
    [
        "## Removed\n\n- `src/store.py`",
        "| Old | New |\n|---|---|\n| `src/store.py` | `src/app.py` |",
        "We dropped `src/store.py` in v2.",
        "`src/store.py` has been folded into `src/app.py`.",
        "`src/store.py` is now `src/db.py`.",
    ],
)
@pytest.mark.parametrize("new", [None, "src/db.py"])
def test_documenting_a_removal_passes(project, text, new):
    commit_with(project, "- `src/store.py`", "src/store.py src/app.py")
    change(project, "src/store.py", new)
    project.stage({"AGENTS.md": text + "\n"})
    assert project.found("--staged") == []


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Don't edit `db/generated/*`.", "db/generated/types.ts", None),
        ("Never commit `.env`.", ".env", None),
        ("Copy `.env.example` to `.env`.", ".env", None),
        ("Do not use `requirements.txt`.", "requirements.txt", None),
        ("Edit `config/db.yml`.", "config/db.yml", "config/db.yml.example"),
        ("Put news fragments in `news/`.", "news/1.md", None),
        ("Write the plan to `PLAN.md`. Then work through `PLAN.md`.", "PLAN.md", None),
        ("The `/api/users` endpoint.", "api/users/a.go", "internal/api/users/a.go"),
        ("Start a branch with `test/`.", "test/a.py", "tests/a.py"),
        ("Name migrations like `db/1_users.rb`.", "db/1_users.rb", None),
        ("Look at `Cargo.toml` or `setup.py`.", "setup.py", None),
        ("Each crate has its `src/lib.rs`.", "src/lib.rs", "core/src/lib.rs"),
    ],
)
def test_a_change_that_leaves_the_text_true_passes(project, text, old, new):
    commit_with(project, text, old)
    change(project, old, new)
    assert project.run("--staged").status == 0


@pytest.mark.parametrize(
    "text",
    [
        "Data is stored in `src/store.py`.",
        "Write queries in `src/store.py`.",
        "- Generator: `src/store.py`",
        "If `src/store.py` changes, test it.",
        "`src/store.py` is written in typed Python.",
        "`src/store.py` → `load()` reads it.",
        "查询位于src/store.py文件中。",
        "Run `$REPO_ROOT/src/store.py`.",
    ],
)
def test_ordinary_words_hide_no_deletion(project, text):
    commit_with(project, text, "src/store.py src/app.py")
    change(project, "src/store.py", None)
    assert [(f["subject"], f["fails"]) for f in project.findings("--staged")] == [
        ("src/store.py", True)
    ]


@pytest.mark.parametrize(
    ("text", "old", "new", "mended"),
    [
        ("Run `scripts/test`.", "scripts/test", "scripts/test.sh", "`scripts/test.sh`"),
        ("Tests live in `tests`.", "tests/a.py", "checks/a.py", "`checks`"),
        ("Run `cd web && ls`.", "web/a.js", "site/a.js", "cd site &&"),
        (
            "Run `docker compose -f ops/dev.yml up`.",
            "ops/dev.yml",
            "infra/dev.yml",
            "infra/dev.yml",
        ),
        ("Run `cd src && python x/seed.py`.", "src/x/seed.py", "tools/seed.py", "../tools/seed.py"),
    ],
)
def test_a_move_is_mended_in_place(project, text, old, new, mended):
    commit_with(project, text, f"{old} src/app.py")
    change(project, old, new)
    project.mend("--staged")
    assert (mended in project.read("AGENTS.md"), project.found()) == (True, [])


def test_moving_the_instructions_breaks_their_relative_paths(project):
    commit_with(project, "See `../docs/a.md`.", "docs/a.md", doc="web/AGENTS.md")
    project.move("web", "apps/site")
    project.mend("--staged")
    assert "`../../docs/a.md`" in project.read("apps/site/AGENTS.md")


def test_moving_a_linked_skill_leaves_its_link_dangling(project):
    project.write(
        {"skills/a/SKILL.md": "---\nname: a\ndescription: d\n---\n", ".claude/skills/.keep": ""}
    )
    os.symlink("../../skills/a", project.path / ".claude/skills/a")
    os.symlink("../../.venv/lib/skill", project.path / ".claude/skills/installed")
    project.commit()
    assert project.found() == []
    project.move("skills", "tools")
    assert project.found("--staged") == [("unreadable", ".claude/skills/a")]


@pytest.mark.parametrize("is_link", [False, True])
def test_old_debt_moves_with_its_text(project, is_link):
    commit_with(project, "Read [this](gone.md).", "", doc="CLAUDE.md")
    project.move("CLAUDE.md", "AGENTS.md")
    if is_link:
        os.symlink("AGENTS.md", project.path / "CLAUDE.md")
    project.stage({} if is_link else {"CLAUDE.md": "@AGENTS.md\n"})
    assert project.found("--staged") == []


def test_pointers_are_not_copies(project):
    project.commit(
        {"AGENTS.md": "Rules.\n", "CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "@AGENTS.md\n"}
    )
    project.stage({"CLAUDE.md": "@AGENTS.md\n\nFor Claude only.\n"})
    assert project.found("--staged") == []


def scripts(name="app", **bodies):
    return {"package.json": json.dumps({"name": name, "scripts": bodies})}


@pytest.mark.parametrize(
    ("command", "before", "after", "mended"),
    [
        ("pnpm release", scripts(release="x"), scripts(deploy="x"), "pnpm run deploy"),
        ("npm test", scripts(test="x"), scripts(unit="x"), "npm run unit"),
        ("yarn deploy", scripts(deploy="x"), scripts(ship="x"), "yarn ship"),
        ("pnpm -F app dev", scripts(dev="x"), scripts("site", dev="x"), "pnpm -F site dev"),
        ("uv run just a", {"justfile": "a:\n  x\n"}, {"justfile": "b:\n  x\n"}, "uv run just b"),
        ("make a", {"Makefile": "$(X):\na:\n\tx\n"}, {"Makefile": "$(X):\nb:\n\tx\n"}, "make b"),
    ],
)
def test_a_renamed_command_still_runs_once_mended(project, command, before, after, mended):
    project.commit({"AGENTS.md": f"If you edit code, run `{command}`.\n", **before})
    project.stage(after)
    project.mend("--staged")
    assert (f"`{mended}`" in project.read("AGENTS.md"), project.found()) == (True, [])


def test_valid_commands_pass(project):
    text = "Run `npm --omit dev ci`, `npm r x`, `yarn tsc` and `make lint`. Give the `task id`.\n"
    files = {"Makefile": "ifdef A\n  lint:\n\tx\nendif\n", "Taskfile.yml": "tasks: {a: x}\n"}
    project.commit({"AGENTS.md": text, **files, **scripts(tsc="tsc")})
    project.stage(scripts())
    assert project.found("--staged") == project.found() == []


def test_the_printed_patch_applies_to_a_crlf_file(project):
    project.commit({"AGENTS.md": "# A\r\n\r\nSee `src/a.py`.\r\n", "src/a.py": "a"})
    project.move("src/a.py", "src/b.py")
    project.apply(project.run("--staged").out)
    assert project.read("AGENTS.md") == "# A\r\n\r\nSee `src/b.py`.\r\n"
