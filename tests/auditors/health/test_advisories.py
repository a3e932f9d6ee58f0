"""The two sources of advisories."""

import json
import zipfile

import pytest

from tests.auditors.health.samples import (
    OWN_REGISTRY,
    QS,
    advisory,
    dumps,
    npm_project,
    of_rule,
    statuses,
)

PROJECT = npm_project({"qs": "6.5.2"}) | {"index.js": "run();\n"}


def test_the_command_names_the_advisory_and_the_first_fixed_version(project, osv):
    osv.add(QS, "qs", "6.5.2")
    project.commit(PROJECT)
    result = project.run("health", "--format", "json")
    [finding] = of_rule(result.json, "vulnerable-dependency")
    assert finding["message"] == "`qs` 6.5.2 is affected by GHSA-qs (CVE-1); first fixed in 6.5.3"
    assert (result.status, finding["path"], finding["line"]) == (1, "package.json", 3)
    assert osv.queries == [{"package": {"ecosystem": "npm", "name": "qs"}, "version": "6.5.2"}]


@pytest.mark.parametrize("command", [["health", "--offline"], ["hook", "--only", "health"]])
def test_offline_and_the_hook_ask_nobody_and_say_so(project, osv, command):
    project.stage(PROJECT)
    notes = project.report(*command)["notes"]
    assert osv.requests == []
    assert any("Vulnerabilities were not checked" in note for note in notes)


def test_a_failing_service_makes_the_score_partial(project, osv):
    osv.script = [400]
    project.commit(PROJECT)
    report = project.report("health")
    assert (statuses(report)["dependencies"], report["partial"]) == ("unknown", True)
    assert "status 400" in report["checks"]["dependencies"]["evidence"][0]["message"]
    assert "dependencies" not in [d["check"] for d in report["scoring_breakdown"]["deductions"]]


def test_private_and_workspace_packages_are_never_sent(project, osv):
    wanted = {
        "qs": "6.5.2",
        "@corp/auth": "1.0.0",
        "@shop/restricted": "1.0.0",
        "sibling": "1.0.0",
        "linked": "workspace:*",
        "forked": "github:corp/forked",
        "mirrored": "^1.0.0",
        "named-in-config": "1.0.0",
    }
    mirrored = {"version": "1.0.0", "resolved": f"{OWN_REGISTRY}/mirrored-1.0.0.tgz"}
    project.commit(
        {
            "package.json": dumps(name="@shop/root", dependencies=wanted),
            "package-lock.json": dumps(packages={"node_modules/mirrored": mirrored}),
            "packages/sibling/package.json": dumps(name="sibling"),
            ".npmrc": f"@corp:registry={OWN_REGISTRY}\n",
            "trueup.toml": '[health]\nprivate-packages = ["named-*"]\n',
            "requirements.txt": f"--extra-index-url {OWN_REGISTRY}\ncorp-lib==1.0\n",
            "go.mod": "module github.com/corp/a\n\nrequire (\n\tgithub.com/corp/b v1.0.0\n"
            "\tgit.corp.example/c v1.0.0\n)\n",
            "pom.xml": "<project><groupId>com.corp.shop</groupId><dependencies><dependency>"
            "<groupId>com.corp.lib</groupId><artifactId>a</artifactId><version>1</version>"
            "</dependency></dependencies></project>",
        }
    )
    for flags in ((), ("--select", "vulnerable-other-dependency")):
        notes = project.report("health", *flags)["notes"]
        assert {query["package"]["name"] for query in osv.queries} == {"qs"}
        assert any("may be private: 7 packages" in note for note in notes)


def test_a_folder_may_hold_zip_files_at_any_depth(audit, tmp_path, osv):
    (tmp_path / "db/npm").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "db/npm/all.zip", "w") as archive:
        archive.writestr("GHSA-qs.json", json.dumps(QS))
    report = audit(PROJECT, "--osv-db", tmp_path / "db")
    assert [each["subject"] for each in of_rule(report, "vulnerable-dependency")] == ["qs GHSA-qs"]
    assert "2025-01-02" in json.dumps(report["checks"]["dependencies"])
    assert osv.requests == []


def test_a_folder_that_changes_is_indexed_again(audit, database):
    other = advisory("X-1", "npm", "ms", "introduced 0")
    assert statuses(audit(PROJECT, *database(other)))["dependencies"] == "pass"
    assert statuses(audit({}, *database(QS)))["dependencies"] == "fail"


@pytest.mark.parametrize("name", ["broken.json", "all.zip"])
def test_a_damaged_record_is_no_pass(audit, database, name):
    flag, folder = database(advisory("X-1", "npm", "ms", "introduced 0"))
    (folder / name).write_text("{")
    report = audit(PROJECT, flag, folder)
    assert statuses(report)["dependencies"] == "unknown"
    assert any(name in note for note in report["notes"])


def test_a_folder_without_the_ecosystem_is_no_pass(audit, database):
    report = audit(PROJECT, *database(advisory("X-1", "PyPI", "qs", "introduced 0")))
    assert statuses(report)["dependencies"] == "unknown"


def test_a_crate_is_matched_by_the_first_word_of_its_ecosystem(audit, database):
    flags = database(advisory("R-1", "crates.example", "time", "introduced 0", "fixed 0.2.23"))
    report = audit({"Cargo.toml": '[dependencies]\ntime = "=0.1.0"\n'}, *flags)
    assert statuses(report)["dependencies"] == "fail"


def test_a_missing_folder_is_refused(project):
    result = project.run("health", "--osv-db", "nowhere")
    assert (result.status, "nowhere is not a folder" in result.err) == (2, True)


@pytest.mark.parametrize("rule", ["secret", "vulnerable-other-dependency"])
def test_the_score_does_not_depend_on_the_selection(audit, database, rule):
    files = npm_project({"qs": "6.5.2"}, {"tool": "1.0.0"}) | {"a.js": "run();\n"}
    flags = database(QS, advisory("GHSA-tool", "npm", "tool", "introduced 0") | {"aliases": 5})
    usual, selected = audit(files, *flags), audit({}, *flags, "--select", rule)
    assert usual["checks"]["dependencies"]["status"] == "fail"
    for key in ("health_score", "partial", "checks"):
        assert selected[key] == usual[key]
