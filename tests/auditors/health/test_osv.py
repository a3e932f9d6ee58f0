"""The two sources of advisories."""

import json
import time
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
from trueup.model.advisories import Release
from trueup.services import osv as client

OLD_QS = Release("npm", "qs", "6.5.2")
PROJECT = npm_project({"qs": "6.5.2"}) | {"index.js": "run();\n"}


def api(osv, **environment):
    return client.OsvApi({"TRUEUP_OSV_URL": osv.url, **environment}, client.RetryPolicy(2, 0, 5))


def ids(answer, release=OLD_QS):
    return [each.id for each in answer.checked[release]]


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


def test_queries_go_in_batches_within_the_limit(osv):
    releases = [Release("npm", f"p{number}", "1.0.0") for number in range(1000)]
    osv.add(QS, "qs", "6.5.2")
    answer = api(osv).look_up([*releases, OLD_QS])
    assert [len(batch) for batch in osv.batches] == [1000, 1]
    assert (len(answer.checked), ids(answer)) == (1001, ["GHSA-qs"])


def test_only_unfinished_queries_are_sent_again(osv):
    osv.page_size = 2
    for number in range(5):
        osv.add(QS | {"id": f"A-{number}"}, "qs", "6.5.2")
    answer = api(osv).look_up([Release("npm", "ms", "2.0.0"), OLD_QS])
    assert ids(answer) == [f"A-{number}" for number in range(5)]
    assert [len(batch) for batch in osv.batches] == [2, 1, 1, 1]


@pytest.mark.parametrize("script", [[429, 503], ["drop"], [None, 500, 502]])
def test_a_passing_fault_is_retried(osv, script):
    osv.add(QS, "qs", "6.5.2")
    osv.script = list(script)
    answer = api(osv).look_up([OLD_QS])
    assert (answer.failed, ids(answer)) == (False, ["GHSA-qs"])


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([500] * 3, "status 500"),
        (["drop"] * 3, "could not be reached"),
        (["<html>"], "not in its format"),
        (["{}"], "not in its format"),
        (['{"results": []}'], "0 results for 1"),
        (['{"results": [{"next_page_token": "x"}]}'] * client.MAX_PAGES, "pages"),
        ([None, 404], "status 404"),
    ],
)
def test_a_lasting_fault_checks_nothing(osv, script, cause):
    osv.add(QS, "qs", "6.5.2")
    osv.script = list(script)
    source = api(osv)
    answer = source.look_up([OLD_QS])
    assert (answer.failed, answer.checked) == (True, {})
    assert cause in answer.gaps[0]
    asked = len(osv.requests)
    assert source.look_up([OLD_QS]).failed
    assert len(osv.requests) == asked


def test_a_failing_service_makes_the_score_partial(project, osv):
    osv.script = [400]
    project.commit(PROJECT)
    report = project.report("health")
    assert (statuses(report)["dependencies"], report["partial"]) == ("unknown", True)
    assert "status 400" in report["checks"]["dependencies"]["evidence"][0]["message"]
    assert "dependencies" not in [d["check"] for d in report["scoring_breakdown"]["deductions"]]


def test_answers_are_cached_for_an_hour_and_records_until_modified(osv, monkeypatch):
    osv.add(QS, "qs", "6.5.2")
    for _ in range(2):
        assert ids(api(osv).look_up([OLD_QS])) == ["GHSA-qs"]
    assert osv.requests == ["/v1/querybatch", "/v1/vulns/GHSA-qs"]
    later = time.time() + client.FRESH_SECONDS + 1
    monkeypatch.setattr(client.time, "time", lambda: later)
    assert ids(api(osv).look_up([OLD_QS])) == ["GHSA-qs"]
    assert osv.requests[2:] == ["/v1/querybatch"]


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


def test_goprivate_is_honoured_and_crates_go_by_package_url(osv):
    releases = [Release("go", "github.com/corp/b", "1.0.0"), Release("cargo", "time", "0.1.0")]
    api(osv, GOPRIVATE="example.com,github.com/corp").look_up(releases)
    assert osv.queries == [{"package": {"purl": "pkg:cargo/time"}, "version": "0.1.0"}]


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
