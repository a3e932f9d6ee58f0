from dataclasses import replace

import pytest

from tests.auditors.specs.oven import BEEP, CODE, OVEN, PAUSE, SPECS, TESTS, trace_of
from trueup.auditors.specs.records import FOLDER, digest_of, record_path, stamp_line

RECORD = f"{FOLDER}/oven/OVEN-001.md"


@pytest.fixture
def audited(project):
    trace = trace_of(OVEN)
    requirement = trace.find("OVEN-001")[0]
    stamp = stamp_line(digest_of(trace, requirement))
    project.commit(OVEN | {record_path(requirement): f"# OVEN-001\n{stamp}\n"})
    return project


def stale(project):
    findings = project.findings("specs", "--select", "stale-record")
    assert {(each["path"], each["severity"]) for each in findings} <= {(RECORD, "minor")}
    return [each["message"] for each in findings]


@pytest.mark.parametrize(
    "edit",
    [
        {},
        {SPECS: PAUSE + BEEP.replace("[x]", "[ ]").replace(" the oven", "\n  the oven")},
        {"src/oven.py": "import os\n\n" + CODE.replace("burn", "steam")},
        {"src/oven.py": None, "lib/stove.py": CODE.replace("\n", "\r\n")},
        {"tests/test_oven.py": TESTS.replace("run", "walk")},
    ],
)
def test_a_record_outlives_edits_that_keep_the_meaning(audited, edit):
    audited.write(edit)
    assert stale(audited) == []


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({SPECS: BEEP.replace("beep", "ring") + PAUSE}, "the text of `OVEN-001` changed"),
        ({"src/oven.py": CODE.replace("beep", "ring")}, "the cited code of `OVEN-001` changed"),
        ({SPECS: PAUSE}, "no spec file defines `OVEN-001`"),
    ],
)
def test_a_record_goes_stale(audited, edit, cause):
    audited.write(edit)
    [message] = stale(audited)
    assert cause in message


@pytest.mark.parametrize("segment", ["../../..", "..", "/etc", "a\\..\\..\\b", "C:", "", "x" * 999])
def test_no_segment_name_leads_out_of_the_folder(segment):
    requirement = replace(trace_of(OVEN).requirements[0], segment=segment)
    folder, name = record_path(requirement).removeprefix(f"{FOLDER}/").split("/")
    assert name == "OVEN-001.md"
    assert folder.strip(".") and not set(folder) & set("\\:") and len(folder) < 255
