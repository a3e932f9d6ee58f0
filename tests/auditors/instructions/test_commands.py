import json

import pytest


def package(name="root", **scripts):
    return json.dumps({"name": name, "scripts": scripts})


MANIFESTS = {
    "package.json": package(lint="eslint .", test="vitest"),
    "Makefile": ".PHONY: lint\nlint: deps ## Check\n\truff check\ndeps:\n\ttrue\n",
    "justfile": "set shell := ['sh']\nlint *args='.':\n    ruff check\n",
    "Taskfile.yml": "version: '3'\ntasks:\n  lint:\n    cmds: [ruff check]\n",
}


@pytest.mark.parametrize(
    ("manifest", "command"),
    [
        ("package.json", "npm run lint"),
        ("package.json", "npm run --silent lint -- --fix"),
        ("package.json", "pnpm lint --fix"),
        ("package.json", "CI=1 yarn lint && echo done"),
        ("package.json", "bun run lint"),
        ("Makefile", "make -j4 deps lint V=1"),
        ("justfile", "just lint src"),
        ("Taskfile.yml", "task lint"),
    ],
)
@pytest.mark.parametrize("flags", [["--staged"], []])
def test_a_renamed_command_is_followed(project, manifest, command, flags):
    project.commit({"AGENTS.md": f"Run `{command}`.\n", **MANIFESTS})
    project.stage({manifest: MANIFESTS[manifest].replace("lint", "vet").replace("esvet", "eslint")})
    when = "this change" if flags else project.commit()[:7]
    (finding,) = project.findings(*flags)
    assert finding["fails"]
    assert finding["message"].endswith(f"`lint` was renamed to `vet` in {when}")
    project.mend(*flags)
    assert project.read("AGENTS.md") == f"Run `{command.replace('lint', 'vet')}`.\n"


@pytest.mark.parametrize("command", ["npm run vet", "make vet", "just vet", "task vet"])
def test_a_command_that_never_existed_fails(project, command):
    project.commit({"AGENTS.md": f"```sh\n$ {command}\n```\n", **MANIFESTS})
    assert [(f["subject"], f["fails"]) for f in project.findings()] == [(command, True)]


def test_npm_needs_run(project):
    project.commit({"AGENTS.md": "Run `npm lint` and `npm test`.\n", **MANIFESTS})
    project.mend()
    assert project.read("AGENTS.md") == "Run `npm run lint` and `npm test`.\n"


@pytest.mark.parametrize(
    "command",
    [
        "pnpm --filter web dev",
        "npm run dev -w apps/web",
        "yarn workspace @acme/web dev",
        "cd apps/web && npm run dev",
        "npm --prefix apps/web run dev",
        "pnpm -r dev",
        "npm run dev",
    ],
)
def test_a_workspace_script_is_missed_when_it_goes(project, command):
    web = {"apps/web/package.json": package("@acme/web", dev="vite")}
    project.commit({"AGENTS.md": f"Run `{command}`.\n", **MANIFESTS, **web})
    assert project.found() == []
    project.stage({"apps/web/package.json": package("@acme/web")})
    assert [rule for rule, _ in project.found("--staged")] == ["dead-command"]


def test_included_files_and_aliases_define_commands(project):
    project.commit(
        {
            "AGENTS.md": "`make docs`, `make gone`, `just b`, `task web:up`, `task web:gone`\n",
            "Makefile": "include mk/docs.mk\n",
            "mk/docs.mk": "docs:\n\ttrue\n",
            "justfile": "alias b := build\nbuild:\n  true\n",
            "Taskfile.yml": "includes:\n  web: ./web\n",
            "web/Taskfile.yml": "tasks:\n  start:\n    aliases: [up]\n",
        }
    )
    assert [subject for _, subject in project.found()] == ["make gone", "task web:gone"]


def test_deleting_the_manifest_takes_its_commands(project):
    project.commit({"AGENTS.md": "Run `make lint`.\n", **MANIFESTS})
    project.stage({"Makefile": None})
    assert project.found("--staged") == [("dead-command", "make lint")]


def test_a_broken_manifest_is_a_note(project):
    project.commit({"AGENTS.md": "Run `npm run lint`.\n", "package.json": "{"})
    report = project.report()
    assert report["findings"] == []
    assert "package.json" in report["notes"][0]
