"""Each text looks like drift and isn't."""

import pytest

FILES = {
    ".gitignore": "src/generated/\n*.tmp\n",
    "src/app.py": "",
    "docs/guide.md": "",
    "bin/tool.js": "",
    "packages/web/src/index.ts": "",
    "packages/web/package.json": '{"name": "@acme/web", "scripts": {"dev": "vite"}}',
    "package.json": '{"scripts": {"test": "x"}, "devDependencies": {"nx": "1"}}',
    "Makefile": "check:\n\ttrue\nrun-%:\n\ttrue\n",
    "justfile": "build:\n  true\n",
}


@pytest.mark.parametrize(
    "text",
    [
        "Types are in `src/generated/api.py` and `docs/notes.tmp`.",
        "The bundle is `packages/web/dist/index.js`.",
        "Name it after the unit, e.g. `src/billing.py`.",
        "## Example\n\nThe handler is `src/billing.py`.",
        "For example:\n\n- `src/billing.py`\n- `src/orders.py`",
        "The entry is `src/index.ts`.",
        "## In `packages/web`\n\nStart from `src/index.ts`.",
        "Create `docs/plan.md`, and keep it short.\n\nThen review `docs/plan.md`.",
        "Read `docs/local.md` if present.",
        "Tests go in `src/test_foo.py`, `src/<name>.py` or `path/to/test.py`.",
        "The server answers at `/api/users` and `docs.example.com/guide/index.html`.",
        "Import `@acme/web/button`, `github.com/acme/tool` and `next/navigation`.",
        "The old `src/legacy.py`\nwas removed.",
        "Use read/write locks, and/or try/finally in src/docs order.",
        "Branch from `origin/main`, as `docs/fix-typo`.",
        "Tests end in `.test.ts`.",
        "Keys are in `/etc/app/keys.json` and `~/.config/app/keys.json`.",
        "Run `node bin/tool --help`.",
        "We make money, and just keep going. Our task is npm hygiene.",
        "Run `pnpm install`, `pnpm nx build`, `npm test` and `yarn add left-pad`.",
        "Run `pnpm --filter @acme/web dev`, `pnpm -C packages/web run dev` or `npm run dev`.",
        "Run `npm run lint --if-present`, `make run-server`.",
        "Run `make -f other.mk all` or `just --list`.",
        "```sh\nmkdir -p src/new && ls > src/result.json\ncp docs/guide.md docs/copy.md\n```",
        "```sh\ncat <<EOF\nsee src/absent.py\nnpm run absent\nEOF\n```",
        "```js\nimport x from './src/absent.js'; open('src/data.json')\n```",
        "Use @dataclass and @pytest.mark.slow, ask @octocat, install @types/node, mail a@b.md.",
        "`@docs/absent.md` in code imports nothing.",
        "Link as [text](url), [more](...) or [file](path/to/file.md).",
        "# Rules & Policies\n\n[Up](#rules--policies), [line](src/app.py#L3), [site](https://x.y/a.md)",
        "<!-- See `src/absent.py` -->\n\n~~`src/absent.py`~~",
        "An interrupted job commits its work and `docs/progress.json`.",
        "In that repository, edit `docs/waves.md`.",
    ],
)
def test_nothing_is_reported(project, text):
    project.commit({**FILES, "CLAUDE.md": text + "\n"})
    assert project.found() == []


@pytest.mark.parametrize(
    "text",
    [
        "`src/old.py` was removed; use the app.",
        "The old `src/old.py` and `src/other.py`\nare gone.",
        "The app replaces `src/old.py`.",
        "Write your notes to `src/old.py`.",
        "If `src/old.py` exists, read it.",
    ],
)
def test_a_deletion_that_the_text_allows_for(project, text):
    project.commit({**FILES, "AGENTS.md": text + "\n", "src/old.py": "old"})
    project.stage({"src/old.py": None})
    assert project.found("--staged") == []
    project.commit()
    assert project.found() == []


def test_a_file_that_becomes_ignored_is_not_gone(project):
    project.commit({"AGENTS.md": "Load `out/app.js`.\n", "out/app.js": "built"})
    project.stage({"out/app.js": None, ".gitignore": "out/\n"})
    assert project.found("--staged") == []


def test_a_published_skill_describes_its_users_project(project):
    skill = "---\nname: routes\ndescription: d\n---\nEdit `src/routes.ts`, then `npm run deploy`.\n"
    project.commit({**FILES, "packages/web/skills/routes/SKILL.md": skill, "src/routes.ts": "x"})
    project.commit({"src/routes.ts": None})
    assert project.found() == []


def test_fixtures_and_templates_are_not_instructions(project):
    text = "See [setup](docs/absent.md), then `npm run absent`.\n"
    paths = ("tests/fixtures/a/AGENTS.md", "vendor/x/CLAUDE.md", "templates/app/AGENTS.md")
    project.commit({**FILES, **dict.fromkeys(paths, text)})
    assert project.found() == []
