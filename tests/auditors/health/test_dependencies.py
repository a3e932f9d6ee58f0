"""What makes the dependencies check fail, and what only looks as if it should."""

import pytest

from tests.auditors.health.samples import QS, advisory, dumps, npm_project, of_rule, statuses

CODE = {"index.js": "run();\n"}
OLD = npm_project({"qs": "6.5.2"})
GO_FLAW = advisory("GO-1", "Go", "github.com/a/lib", "introduced 0", "fixed 0.7.0")
GO_MOD = "module m\n\ngo 1.12\n\nrequire github.com/a/lib v0.0.0-20150717181359-44718f8a89b0{}\n"


def flagged(report):
    return [finding["subject"] for finding in of_rule(report, "vulnerable-dependency")]


def test_an_advisory_without_a_severity_costs_the_points_once(audit, database):
    second = advisory("GHSA-two", "npm", "qs", "introduced 0")
    report = audit(CODE | OLD, *database(QS, second))
    assert flagged(report) == ["qs GHSA-qs", "qs GHSA-two"]
    assert "no fixed version is known" in of_rule(report, "vulnerable-dependency")[1]["message"]
    assert [d["penalty"] for d in report["scoring_breakdown"]["deductions"]].count(15) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": dumps(dependencies={"qs": ">=6.0.0"})},
        npm_project({}, dev={"qs": "6.5.2"}),
        OLD | {"package.json": "{}"},
        npm_project({"qs": "6.5.3"}),
        {f"test/fixtures/old/{name}": text for name, text in OLD.items()},
        {f"examples/old/{name}": text for name, text in OLD.items()},
        {"package.json": dumps(dependencies={"qs": "6.5.2"}), "qs/package.json": dumps(name="qs")},
        OLD | {"trueup.toml": '[health]\nignore-advisories = ["cve-1"]\n'},
        {"go.mod": "module m\n", "go.sum": "github.com/a/lib v0.1.0 h1:x\n"},
        {"go.mod": GO_MOD.format(" // indirect")},
        {"go.mod": GO_MOD.format(""), "a_test.go": 'package a\nimport "github.com/a/lib/assert"\n'},
    ],
)
def test_not_a_vulnerable_core_dependency(audit, database, files):
    report = audit(CODE | files, *database(QS, GO_FLAW))
    assert (flagged(report), statuses(report)["dependencies"] == "fail") == ([], False)


@pytest.mark.parametrize(
    "record",
    [
        QS | {"withdrawn": "2025-02-01T00:00:00Z"},
        QS
        | {"affected": [QS["affected"][0] | {"database_specific": {"informational": "unsound"}}]},
    ],
)
def test_withdrawn_and_informational_advisories_are_not_live(audit, database, record):
    assert statuses(audit(CODE | OLD, *database(record)))["dependencies"] == "pass"


def test_zero_is_below_a_pseudo_version(audit, database):
    assert flagged(audit({"go.mod": GO_MOD.format("")}, *database(GO_FLAW))) == [
        "github.com/a/lib GO-1"
    ]


def test_records_that_share_an_alias_are_one_finding(audit, database):
    twin = advisory("A-1", "npm", "qs", "introduced 0", "fixed 6.5.3", aliases=["CVE-1"])
    assert flagged(audit(OLD, *database(twin, QS))) == ["qs GHSA-qs"]


def test_other_dependencies_are_reported_on_request_and_cost_nothing(audit, database):
    files = npm_project({}, dev={"qs": "6.5.2"})
    files["trueup.toml"] = 'extend-select = ["vulnerable-other-dependency"]\n'
    report = audit(CODE | files, *database(QS))
    [finding] = of_rule(report, "vulnerable-other-dependency")
    assert (finding["path"], finding["fails"]) == ("package-lock.json", False)
    assert statuses(report)["dependencies"] == "pass"


def test_without_advisory_data_the_check_does_not_pass(audit):
    report = audit(CODE | OLD)
    assert (statuses(report)["dependencies"], report["partial"]) == ("unknown", True)


TARGET = """<Project Sdk="{}">
<PropertyGroup><TargetFramework>net6.0</TargetFramework></PropertyGroup></Project>"""


@pytest.mark.parametrize(
    ("files", "ended"),
    [
        ({".nvmrc": "v16.20.0\n"}, "Node.js 16 reached its end of life on 2023-09-11"),
        ({".python-version": "3.8\n"}, "Python 3.8"),
        ({".tool-versions": "ruby 2.7.1\n"}, "Ruby 2.7"),
        ({"Dockerfile": "ARG V=3.7\nFROM python:${V}-slim AS base\nFROM base\n"}, "Python 3.7"),
        ({"Dockerfile": "FROM golang:1.9 AS build\nFROM scratch\n"}, "Go 1.9"),
        ({"App.csproj": TARGET.format("Microsoft.NET.Sdk.Web")}, ".NET 6"),
        ({"requirements.txt": "Django==3.2.25\n"}, "Django 3.2"),
        ({"requirements.txt": "Django~=3.2.0\n"}, "Django 3.2"),
        ({"package.json": dumps(dependencies={"next": "^12.1.0"})}, "Next.js 12"),
        ({"Dockerfile": "FROM node:16 AS build\nFROM nginx\n"}, None),
        ({"Dockerfile": "FROM python:3\n"}, None),
        ({".devcontainer/Dockerfile": "FROM node:16\n"}, None),
        ({".nvmrc": "lts/*\n"}, None),
        ({".nvmrc": "99\n"}, None),
        ({"Lib.csproj": TARGET.format("Microsoft.NET.Sdk")}, None),
        ({"requirements.txt": "Django>=2.2\n"}, None),
        ({"package.json": dumps(engines={"node": "14.x"}, dependencies={"next": ">=12"})}, None),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.7"\n'}, None),
        ({"go.mod": "module m\n\ngo 1.12\n"}, None),
    ],
)
def test_end_of_life(audit, files, ended):
    report = audit(CODE | files)
    messages = [finding["message"] for finding in of_rule(report, "end-of-life")]
    assert [message[: len(ended or "")] for message in messages] == ([ended] if ended else [])
    assert (statuses(report)["dependencies"] == "fail") == bool(ended)


@pytest.mark.parametrize(
    ("forced", "count"),
    [
        ({"resolutions": {"**/qs": "6.5.3"}}, 0),
        ({"pnpm": {"overrides": {"qs@<6.5.3": "6.5.3"}}}, 0),
        ({"overrides": {"qs": "$qs"}}, 1),
        ({"resolutions": {"other": "1.0.0"}}, 1),
    ],
)
def test_an_override_wins_over_a_pin(audit, database, forced, count):
    manifest = {"package.json": dumps(dependencies={"qs": "6.5.2"}, **forced)}
    report = audit(npm_project({"qs": "6.5.3"}) | manifest, *database(QS))
    assert len(of_rule(report, "vulnerable-dependency")) == count


@pytest.mark.parametrize(
    ("path", "flag", "found"),
    [
        ("requirements.txt", "-r", ["deps/common.txt"]),
        ("requirements.txt", "-c", []),
        ("requirements-dev.txt", "-r", []),
        ("requirements-latest.txt", "-r", ["deps/common.txt"]),
    ],
)
def test_requirements_that_are_included(audit, database, path, flag, found):
    files = {path: f"{flag} deps/common.txt\n", "deps/common.txt": "-r common.txt\nlib==1.0\n"}
    report = audit(files, *database(advisory("X-1", "PyPI", "lib", "introduced 0")))
    assert [each["path"] for each in of_rule(report, "vulnerable-dependency")] == found


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("package.json", '{\n"name": }', "not valid JSON (line 2)"),
        ("package.json", '{"dependencies": ["a"]}', "wrong type"),
        ("package.json", "[" * 100_000, "nests too deeply"),
        ("yarn.lock", "a@1:\n<<<<<<< HEAD\n", "merge conflict at line 2"),
        ("pnpm-lock.yaml", "not a lockfile\n", "line 1"),
        ("bun.lockb", "\0", "binary"),
        ("pyproject.toml", "[project\n", "not valid TOML"),
        ("requirements.txt", "flask=1.0\n", "line 1 is not a requirement"),
        ("go.mod", "module a\nrequire (\n", "never closed"),
        ("pom.xml", "<project>", "not valid XML"),
        ("a.csproj", '<!DOCTYPE a [<!ENTITY b "c">]><a/>', "entities"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_does_not_parse_makes_the_check_unknown(audit, path, text, cause):
    report = audit(
        {"package.json": dumps(dependencies={"lib": "^1.0.0"}), "index.js": "run();\n", path: text}
    )
    evidence = report["checks"]["dependencies"]["evidence"][0]
    assert (statuses(report)["dependencies"], evidence["path"]) == ("unknown", path)
    assert cause in evidence["message"]
    assert "partial" in report["summary"]


def test_a_framework_without_end_of_life_dates_is_named(audit):
    report = audit(npm_project({"@nestjs/core": "6.0.0"}) | {"main.ts": "NestFactory.create(a);"})
    evidence = [each["message"] for each in report["checks"]["dependencies"]["evidence"]]
    for texts in (evidence, report["notes"]):
        assert any("the age of NestJS is unknown" in each for each in texts)


EXPRESS_PAGE = """---
releases:
  - releaseCycle: "6"
    eol: false
    latestReleaseDate: 2031-05-01
  - releaseCycle: "5"
    eol: 2031-02-03
---
"""


def test_newer_end_of_life_dates_come_from_a_folder(audit, tmp_path):
    (tmp_path / "products").mkdir()
    (tmp_path / "products/express.md").write_text(EXPRESS_PAGE)
    files = npm_project({"express": "5.1.0"})
    assert of_rule(audit(files), "end-of-life") == []
    report = audit(files, "--eol-db", tmp_path)
    [finding] = of_rule(report, "end-of-life")
    assert finding["message"] == "Express 5 reached its end of life on 2031-02-03"
    assert report["data_date"] == "2031-05-01"


@pytest.mark.parametrize(
    "page", ["", EXPRESS_PAGE.replace("02-03", "02-31"), EXPRESS_PAGE.replace("releases", "a")]
)
def test_a_folder_without_usable_dates_is_refused(project, tmp_path, page):
    (tmp_path / "products").mkdir()
    (tmp_path / "products/express.md").write_text(page)
    result = project.run("health", "--offline", "--eol-db", tmp_path)
    assert (result.status, "can't read end-of-life dates" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "comment", "count"),
    [
        ("Dockerfile", "", 1),
        ("Dockerfile.local", "", 0),
        ("dev/app.Dockerfile", "", 0),
        ("Dockerfile", "# Development only\n", 0),
    ],
)
def test_an_image_for_development_pins_no_runtime(audit, name, comment, count):
    assert len(of_rule(audit({name: f"{comment}FROM node:12\n"}), "end-of-life")) == count
