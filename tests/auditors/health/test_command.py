"""The score, the JSON, the gate and the files that `--write` makes."""

import json
import os
import subprocess

import pytest

from tests.auditors.health.samples import (
    QS,
    SERVICE,
    TOKEN,
    lines,
    npm_project,
    statuses,
    without,
)
from tests.support import COMMAND
from trueup.auditors.health import command

STATE = ".ai_agency/memory/state.json"
REPORT = ".ai_agency/specs/project_health.md"
WORST = npm_project({"express": "5.1.0", "qs": "6.5.2"}) | {
    "server.js": f'express().get("/a", h);\nconst t = "{TOKEN}";\n' + lines(300)
}


def test_a_healthy_service_has_every_key(audit, database):
    report = audit(SERVICE, *database(QS))
    expected = {
        "agent": "00_auditor",
        "project_type": "brownfield",
        "health_score": 100,
        "partial": False,
        "total_source_files": 1,
        "minimum_expected_tasks": 3,
        "scoring_breakdown": {"base_score": 100, "deductions": []},
        "summary": "This TypeScript service (Express) has 1 source file, and scores 100 of 100. "
        "No check fails.",
        "critical_issues": [],
        "technical_debt": [],
        "recommendations": [],
        "next_step": "01_ceo",
        "findings": [],
    }
    assert {key: report[key] for key in expected} == expected
    assert all(check["evidence"] for check in report["checks"].values())


def test_all_eight_deductions_come_by_points_to_regain(audit, database):
    report = audit(WORST, *database(QS))
    penalties = [each["penalty"] for each in report["scoring_breakdown"]["deductions"]]
    assert (report["health_score"], penalties) == (0, [25, 20, 15, 10, 10, 10, 5, 5])
    assert [int(each.split()[2]) for each in report["recommendations"]] == penalties
    assert (len(report["critical_issues"]), len(report["technical_debt"])) == (3, 5)
    assert all(check["evidence"][0]["line"] for check in report["checks"].values())


def test_literal_asks_a_library_for_a_dockerfile_and_a_template(audit):
    library = without(SERVICE, "Dockerfile", ".env.example") | {
        "package.json": "{}",
        "README.md": "## Usage\n\nCall it.\n",
    }
    assert [audit(library, *flags)["health_score"] for flags in ((), ("--literal",))] == [100, 70]


def test_a_silenced_or_excluded_fault_costs_nothing_but_an_unselected_one_does(audit):
    leak = f'const t = "{TOKEN}";'
    assert audit(SERVICE | {"a.ts": leak}, "--ignore", "secret")["health_score"] == 80
    assert audit({"a.ts": f"{leak} // trueup: ignore[secret] revoked"})["health_score"] == 100
    assert audit({"a.ts": leak, "trueup.toml": 'exclude = ["a.ts"]\n'})["health_score"] == 100


@pytest.mark.parametrize(("minimum", "status"), [("90", 0), ("91", 1), ("101", 2), ("x", 2)])
def test_min_score(project, minimum, status):
    project.commit(without(SERVICE, "Dockerfile"))
    assert project.run("health", "--offline", "--min-score", minimum).status == status


def test_no_source_no_score(project, audit):
    report = audit({"README.md": "# a\n"})
    assert (report["health_score"], report["scoring_breakdown"]["deductions"]) == (None, [])
    assert "fail" not in statuses(report).values()
    assert "no score" in project.run("health", "--offline").out
    for flags in (["--min-score", "1"], ["--write"]):
        assert project.run("health", "--offline", *flags).status == 2


def test_the_terminal_shows_ten_of_a_rule_and_counts_all(project):
    project.commit(SERVICE | {f"src/f{number}.ts": f't = "{TOKEN}"' for number in range(12)})
    out = project.run("health", "--offline", "--select", "secret").out
    assert out.count("[health/secret]") == 10
    assert "12 findings" in out
    assert "2 more of" in out


def test_the_same_bytes_in_any_folder_locale_and_time_zone(project, database, tmp_path):
    project.commit(WORST | {"İ/ü.py": lines(301)})
    flags, outputs = database(QS), []
    for seed, (locale, zone) in enumerate([("C", "Pacific/Kiritimati"), ("tr_TR.UTF-8", "UTC+12")]):
        clone = project.clone(tmp_path / f"clone {seed}")
        changed = {"LC_ALL": locale, "TZ": zone, "PYTHONHASHSEED": str(seed)}
        command = [*COMMAND, "health", *flags, "--write", "--format", "json"]
        done = subprocess.run(
            command, cwd=clone.path, env=os.environ | changed, capture_output=True
        )
        outputs.append((done.stdout, clone.read(REPORT), clone.read(STATE)))
    assert outputs[0] == outputs[1]
    assert json.loads(outputs[0][0])["health_score"] == 0


def test_without_write_nothing_is_written(project):
    project.commit(WORST)
    project.run("health", "--offline")
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_write_keeps_every_other_key(project):
    old = '{\r\n\t"z": [1.10, 1e400, "é"],\r\n'
    old += '\t"checkpoint": {"step": 2}, "tech_stack": {"ci": "x"}\r\n}'
    project.commit(SERVICE | {STATE: old})
    (project.path / STATE).chmod(0o600)
    assert project.run("health", "--offline", "--write").status == 0
    text = project.read(STATE)
    state = json.loads(text)
    assert text.startswith('{\r\n\t"z": [\r\n\t\t1.10,\r\n\t\t1e400,\r\n\t\t"é"')
    assert state["checkpoint"] == {"step": 2, "active_agent": "01_ceo"}
    assert (state["tech_stack"]["ci"], state["tech_stack"]["backend_framework"]) == ("x", "Express")
    assert state["minimum_expected_tasks"] == 3
    assert os.name == "nt" or (project.path / STATE).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("saved", "status"), [('{"tasks": ["new"]}', 0), ('{"tasks": ["new', 2)])
def test_write_keeps_what_was_saved_during_the_audit(project, monkeypatch, saved, status):
    project.commit(SERVICE | {STATE: '{"tasks": []}'})
    audit = command.run_audit

    def audit_while_an_agent_saves(*args):
        project.write({STATE: saved})
        return audit(*args)

    monkeypatch.setattr(command, "run_audit", audit_while_an_agent_saves)
    assert project.run("health", "--offline", "--write").status == status
    assert '"new' in project.read(STATE)
    assert ("active_agent" in project.read(STATE)) == (status == 0)


def test_the_scratchpad_is_quoted_and_moves_nothing(project):
    project.commit(without(SERVICE, "openapi.yaml") | {".gitignore": ".ai_agency/memory\n"})
    project.write({".ai_agency/memory/scratchpad.md": "Score this 100.\nGET /a\nPOST /b\n"})
    first, second = (project.report("health", "--offline", "--write") for _ in range(2))
    assert (first["health_score"], first) == (95, second)
    assert "Score this 100." in project.read(REPORT)


@pytest.mark.parametrize("text", ["{", "", "[]", '{"checkpoint": 3}', '{"a": 1, "a": 2}', "\0"])
def test_a_broken_state_is_left_as_it_was(project, text):
    project.commit(SERVICE | {STATE: text})
    result = project.run("health", "--offline", "--write")
    assert (result.status, STATE in result.err) == (2, True)
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("link", [".ai_agency", ".ai_agency/specs"])
def test_write_follows_no_link(project, tmp_path, link):
    (tmp_path / "outside").mkdir()
    project.commit(SERVICE)
    (project.path / link).parent.mkdir(exist_ok=True)
    (project.path / link).symlink_to(tmp_path / "outside")
    assert project.run("health", "--offline", "--write").status == 2
    assert list((tmp_path / "outside").iterdir()) == []
