"""The audit of Kiro's, spec-kit's and OpenSpec's requirements, which need no overlay."""

import pytest

from tests.auditors.differential.doubles import REWORDED
from tests.auditors.specs.features import KIRO, MAIN, OPENSPEC, SPEC, SPEC_KIT, edited

each_format = pytest.mark.parametrize(
    ("files", "name", "code", "folder"),
    [
        (KIRO, "oven-timer/1.2", "src/timer.py", ".kiro/specs/oven-timer"),
        (SPEC_KIT, "001-oven/FR-002", "src/heater.py", "specs/001-oven"),
        (OPENSPEC, "oven/Timer alarm", "src/alarm.py", "openspec/specs/oven"),
    ],
)


@each_format
def test_the_record_lies_beside_the_spec_and_goes_stale(project, server, files, name, code, folder):
    project.commit(files)
    [entry] = project.report("differential", name, "--yes")["audits"]
    assert f"{entry['feature']}/{entry['id']}" == name
    assert entry["classification"] == "BD-COHERENT"
    assert entry["record"].startswith(f"{folder}/_differential/")
    assert project.git("status", "--porcelain", "-uall") == f"?? {entry['record']}"
    project.commit()
    assert project.found("specs") == []
    project.stage(edited(files, code, "return oven.", "return not oven."))
    [stale] = project.findings("check", "--staged")
    assert (stale["rule"], stale["path"]) == ("specs/stale-record", entry["record"])
    project.report(*stale["message"].split("`")[-2].split()[1:], "--yes")
    assert project.found("specs") == []


@each_format
def test_a_feature_or_a_change_offers_what_code_cites(project, server, files, name, code, folder):
    project.commit(files)
    project.stage(edited(files, code, "return oven.", "return not oven."))
    for scope in (["--staged"], ["--segment", name.partition("/")[0]]):
        audits = project.report("differential", *scope, "--yes", "--no-write")["audits"]
        assert [f"{each['feature']}/{each['id']}" for each in audits] == [name]


def test_open_tasks_and_an_ambiguous_id_cost_no_call(project, model):
    project.commit(KIRO | SPEC_KIT)
    assert project.report("differential", "2.1", "--yes")["audits"][0]["state"] == "not-done"
    result = project.run("differential", "FR-001", "--yes")
    assert result.status == 2 and "`001-oven/FR-001`, `002-lamp/FR-001`" in result.err
    assert model.calls == []


def test_b_sees_no_reference_but_every_number(project, model):
    body = 'log("Requirements 1.2")\n    return oven.left * 1.2 + 12'
    project.commit(KIRO | edited(KIRO, "src/timer.py", "return oven.left", body))
    project.report("differential", "1.2", "--yes")
    prompt = model.of("B")[0].prompt
    assert "* 1.2 + 12" in prompt and prompt.count("1.2") == 1


@pytest.mark.parametrize(
    ("files", "name", "path", "old"),
    [
        (OPENSPEC, "oven/timer-alarm", MAIN, "The oven SHALL beep."),
        (SPEC_KIT | {SPEC: "| FR-002 | It MUST cool. | P0 |\n"}, "FR-002", SPEC, "It MUST cool."),
        (SPEC_KIT | {SPEC: "### FR-002: Fan\n\nIt MUST cool.\n"}, "FR-002", SPEC, "It MUST cool."),
    ],
)
def test_a_rewording_keeps_the_spec_s_structure(project, model, files, name, path, old):
    project.commit(files)
    model.b, model.kind = "xxx", "pure-documentation"
    project.mend("differential", name, "--yes")
    assert project.read(path) == files[path].replace(old, REWORDED)
