"""What the hook and the review say of a change."""

import subprocess

import pytest

from tests.auditors.health.samples import (
    OTHER_TOKEN,
    QS,
    SERVICE,
    TOKEN,
    advisory,
    dumps,
    lines,
    npm_project,
)
from tests.support import COMMAND, program
from trueup.repo.tree import Tree

LEAK = f'const token = "{TOKEN}";\n'
LAX = dumps(compilerOptions={"strict": False})


def introduced(project, before, after, *flags):
    """The hook's exit status and its findings."""
    project.commit(before)
    project.stage(after)
    result = project.run("hook", "--only", "health", "--format", "json", *flags)
    return result.status, [
        (f["rule"].partition("/")[2], f["path"]) for f in result.json["findings"]
    ]


@pytest.mark.parametrize(
    ("before", "after", "status", "found"),
    [
        ({}, {"a.ts": LEAK}, 1, [("secret", "a.ts")]),
        ({"a.ts": LEAK}, {"a.ts": f"// moved down\n  {LEAK}"}, 0, []),
        ({"a.ts": LEAK}, {"a.ts": LEAK.replace(TOKEN, OTHER_TOKEN)}, 1, [("secret", "a.ts")]),
        ({"a.ts": LEAK}, {"a.ts": None, "b.ts": LEAK}, 0, []),
        (
            {"a.ts": LEAK + lines(9)},
            {"a.ts": lines(9), "b.ts": LEAK},
            0,
            [("possible-secret", "b.ts")],
        ),
        ({"a.test.ts": LEAK}, {"a.test.ts": None, "a.ts": LEAK}, 1, [("secret", "a.ts")]),
        ({}, {"a.py": 'SECRET_KEY = "tHn3-vQ9"\n'}, 1, [("literal-signing-key", "a.py")]),
        ({"a.ts": lines(300)}, {"a.ts": lines(301)}, 0, [("long-file", "a.ts")]),
        ({"a.ts": lines(301)}, {"a.ts": lines(400)}, 0, []),
        ({"a.ts": lines(301)}, {"a.ts": None, "b.ts": lines(301)}, 0, []),
        ({}, {"a.ts": "f(process.env.REGION);\n"}, 0, [("unlisted-variable", "a.ts")]),
        ({}, {"Dockerfile": "FROM node:16\n"}, 0, [("end-of-life", "Dockerfile")]),
        ({}, {".nvmrc": "lts/gallium\n"}, 0, [("end-of-life", ".nvmrc")]),
        ({}, {".nvmrc": "lts/*\n", "Dockerfile": "FROM node:jod-slim\n"}, 0, []),
        ({}, {"tsconfig.json": LAX}, 0, [("strict-turned-off", "tsconfig.json")]),
        ({}, {"tsconfig.json": "{}"}, 0, [("strict-turned-off", "tsconfig.json")]),
        ({"tsconfig.json": LAX}, {"tsconfig.json": "{}"}, 0, []),
        ({}, {"tsconfig.json": None}, 0, [("strict-turned-off", "src/server.ts")]),
        ({}, {"tsconfig.json": None, "src/server.ts": None}, 0, []),
        ({"src/tsconfig.json": SERVICE["tsconfig.json"]}, {"src/tsconfig.json": None}, 0, []),
        (
            {"tsconfig.json": LAX, "src/tsconfig.json": SERVICE["tsconfig.json"]},
            {"src/tsconfig.json": None},
            0,
            [("strict-turned-off", "tsconfig.json")],
        ),
        (
            {"mypy.ini": "[mypy]\nstrict = True\n", "a.py": "a = 1\n"},
            {"mypy.ini": None},
            0,
            [("strict-turned-off", "a.py")],
        ),
        (
            {"tsconfig.json": dumps(extends="./base.json"), "base.json": SERVICE["tsconfig.json"]},
            {"base.json": LAX},
            0,
            [("strict-turned-off", "base.json")],
        ),
        (
            {"pyproject.toml": "[tool.mypy]\nstrict = true\n"},
            {"pyproject.toml": "[project]\n"},
            0,
            [("strict-turned-off", "pyproject.toml")],
        ),
        (
            {"pyproject.toml": "[tool.mypy]\nstrict = true\n"},
            {"pyproject.toml": "[project]\n", "mypy.ini": "[mypy]\nstrict = True\n"},
            0,
            [],
        ),
    ],
)
def test_only_what_is_new_is_reported(project, before, after, status, found):
    assert introduced(project, SERVICE | before, after) == (status, found)


@pytest.mark.parametrize(("old", "new", "status"), [("6.5.3", "6.5.2", 1), ("6.5.1", "6.5.2", 0)])
def test_a_lockfile_alone_can_bring_a_vulnerable_version(project, database, old, new, status):
    lock = {"package-lock.json": npm_project({"qs": new})["package-lock.json"]}
    found = introduced(project, npm_project({"qs": old}), lock, *database(QS))
    assert found == (status, [("vulnerable-dependency", "package.json")] * status)


def test_a_parent_can_bring_a_vulnerable_version(project, database):
    props = '<Project><PackageVersion Include="Lib" Version="{}"/></Project>'
    before = {"s/A.csproj": '<Project><PackageReference Include="Lib"/></Project>'}
    before["Directory.Packages.props"] = props.format("2.0.0")
    flags = database(advisory("X-1", "NuGet", "lib", "introduced 0", "fixed 2.0.0"))
    found = introduced(project, before, {"Directory.Packages.props": props.format("1.0.0")}, *flags)
    assert found == (1, [("vulnerable-dependency", "s/A.csproj")])


def test_an_old_secret_stays_out_of_a_new_patch(project):
    project.commit(SERVICE | {".env.example": f"DATABASE_URL=\nGITHUB_TOKEN={TOKEN}\n"})
    project.stage({"a.ts": "f(process.env.REGION);\n"})
    result = project.run("hook", "--only", "health")
    assert (result.status, "REGION" in result.out, TOKEN in result.out) == (0, True, False)


@pytest.mark.parametrize("path", ["src/new.ts", "src/data.json"])
def test_a_one_file_commit_reads_that_file_only(project, monkeypatch, path):
    project.commit(SERVICE | {"src/other.ts": LEAK})
    project.stage({path: "{}\n"})
    read, original = set(), Tree.read_bytes
    monkeypatch.setattr(Tree, "read_bytes", lambda t, p, *a: read.add(p) or original(t, p, *a))
    result = project.run("hook", "--only", "health")
    assert (result.status, result.out, read) == (0, "", {path})


def test_the_score_before_and_after_with_the_cause(project):
    project.commit(SERVICE | {"tsconfig.json": LAX})
    project.stage({"Dockerfile": None, "src/a.ts": LEAK, "tsconfig.json": SERVICE["tsconfig.json"]})
    change = project.report("health", "--offline", "--staged")["score_change"]
    assert (change["before"], change["after"]) == (90, 70)
    causes = [(cause["check"], cause["points"]) for cause in change["causes"]]
    assert causes == [("secrets", -20), ("container", -10), ("type_safety", 10)]
    summary = project.run("health", "--offline", "--staged", "--format", "markdown").out
    assert "90 → 70" in summary
    assert "src/a.ts:1: a credential" in summary


def test_a_silenced_fault_that_moves_does_not_move_the_score(project):
    silenced = LEAK.replace("\n", " // trueup: ignore[secret] revoked\n")
    project.commit(SERVICE | {"a.ts": silenced})
    project.stage({"a.ts": f"\n\n{silenced}"})
    change = project.report("health", "--offline", "--staged")["score_change"]
    assert change == {"before": 100, "after": 100, "causes": []}


def test_pre_commit_stops_a_commit_with_a_secret(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    entry = subprocess.list2cmdline([*COMMAND, "hook", "--only", "health"]).replace("\\", "/")
    hook = {"id": "h", "name": "h", "entry": entry, "language": "system", "pass_filenames": False}
    project.commit({".pre-commit-config.yaml": dumps(repos=[{"repo": "local", "hooks": [hook]}])})
    subprocess.run(
        [program("pre-commit"), "install"], cwd=project.path, check=True, capture_output=True
    )
    project.stage({"a.ts": LEAK})
    done = subprocess.run(
        ["git", "commit", "-m", "Leak"], cwd=project.path, capture_output=True, text=True
    )
    assert (done.returncode, "health/secret" in done.stderr, TOKEN in done.stderr) == (
        1,
        True,
        False,
    )
