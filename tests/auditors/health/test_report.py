"""The report that people read."""

import json
import re

import pytest

from tests.auditors.health.samples import SERVICE, TOKEN, lines, without

FOR_PEOPLE = pytest.mark.parametrize("name", ["text", "markdown", "html"])
LONG = {f"src/f{number:02}.ts": lines(301 + number) for number in range(12)}
READS = {"src/env.ts": "".join(f"use(process.env.NAME_{letter});\n" for letter in "ABCDEFGH")}


def shown(project, name):
    out = project.run("health", "--offline", "--format", name).out
    return re.sub(r"<[^>]+>", "", out.partition("<body>")[2]) if name == "html" else out


@FOR_PEOPLE
def test_the_score_and_what_to_do_come_before_the_findings(project, name):
    project.commit(without(SERVICE, "Dockerfile") | LONG)
    commit = project.git("rev-parse", "--short=7", "HEAD").strip()
    out = shown(project, name)
    parts = project.path.name, commit, "75 of 100", "no Dockerfile", "Most worth doing", "places"
    places = [out.index(part) for part in parts]
    assert places == sorted(places)
    assert "uncommitted" not in out
    assert out.count("To regain") == 3
    assert "one for every two source files" in out


def test_an_edited_tree_does_not_pass_for_its_commit(project):
    project.commit(SERVICE)
    project.write(LONG)
    assert "with uncommitted changes" in shown(project, "text").splitlines()[0]


@FOR_PEOPLE
def test_long_files_and_variables_are_one_entry_each_with_the_worst_few(project, name):
    project.commit(SERVICE | LONG | READS | {"src/more.ts": "use(process.env.NAME_H);\n"})
    out = shown(project, name)
    assert re.findall(r"f(\d\d).ts:301(?::1|`:)", out) == ["11", "10", "09", "08", "07"]
    assert re.findall(r"_(\w)`? is read here", out) == list("HABCD")
    assert all(part in out for part in ("12 places", "and 7 more", "8 places", "and 3 more"))


def test_json_and_sarif_keep_them_all(project):
    project.commit(SERVICE | LONG | READS)
    flags = "health", "--offline", "--select", "long-file,unlisted-variable"
    assert len(project.report(*flags)["findings"]) == 20
    assert len(json.loads(project.run(*flags, "--format", "sarif").out)["runs"][0]["results"]) == 20


def test_a_leak_is_the_first_thing_to_do(project):
    project.commit(without(SERVICE, "src/server.test.ts") | {"src/a.ts": f't = "{TOKEN}"'})
    assert "1. To regain 20 points, revoke" in shown(project, "text")


def test_a_tiny_share_is_shown_as_one_percent(audit):
    report = audit({"a.go": "package a\n", "a.py": lines(299)})
    assert report["checks"]["type_safety"]["measure"]["text"].startswith("1% of")


def test_measures_tell_equal_scores_apart(audit):
    reports = [audit(SERVICE | {"src/a.ts": lines(396), "src/b.ts": lines(n)}) for n in (200, 400)]
    assert reports[0]["health_score"] == reports[1]["health_score"]
    assert [each["checks"]["long_files"]["measure"] for each in reports] == [
        {"value": 0.66, "text": "66% of the source lines are in 1 long file"},
        {"value": 0.995, "text": "99% of the source lines are in 2 long files"},
    ]
    assert {name: check["measure"]["value"] for name, check in reports[0]["checks"].items()} == {
        "tests": 0.5,
        "dependencies": 1,
        "secrets": 0,
        "container": 1,
        "long_files": 0.66,
        "type_safety": 1,
        "api_docs": 0,
        "error_handling": 0,
    }


@pytest.mark.parametrize("template", [{}, {".env.example": ""}, {".env.example": "# Settings\n"}])
def test_a_missing_or_empty_template_is_not_called_a_leak(project, template):
    project.commit(without(SERVICE, ".env.example") | template)
    assert "It loses 20 for no env template." in project.report("health", "--offline")["summary"]
    assert "-20  no env template" in shown(project, "text")
    assert "+DATABASE_URL=" in project.run("health", "--offline", "--format", "patch").out


def test_the_table_of_checks_fits_a_terminal(project):
    project.commit(SERVICE | LONG)
    table = shown(project, "text").partition("Health checks\n")[2].partition("\n\n")[0]
    assert "(and 11 more)" in table
    assert max(map(len, table.splitlines())) <= 100
