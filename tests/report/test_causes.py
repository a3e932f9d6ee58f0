import json

import pytest

from trueup.model import Finding, Fix, Report, Severity, Source
from trueup.report import render


def report_of(text, causes):
    source = Source("AGENTS.md", text)
    starts = [at for at in range(len(text)) if text.startswith("lint", at)]
    findings = []
    for start, cause in zip(starts, causes, strict=True):
        span = source.span(start, start + 4)
        fix = Fix.replace(span, "check")
        findings.append(
            Finding("a/dead", Severity.IMPORTANT, span, "lint", "it is gone", fix, cause=cause)
        )
    return Report(tuple(findings), sources={(None, "AGENTS.md"): source})


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_people_get_one_heading_the_places_and_one_patch(name):
    output = render(report_of("Run lint.\n" * 3, ["removed"] * 3), name)
    assert (output.count("it is gone"), output.count("diff --git")) == (1, 1)
    assert all(f"AGENTS.md:{line}" in output for line in (1, 2, 3))


@pytest.mark.parametrize("causes", [["one", "other"], ["", ""]])
def test_other_causes_stay_apart(causes):
    assert render(report_of("Run lint.\n" * 2, causes), "text").count("it is gone") == 2


def test_programs_get_a_result_for_each_place():
    findings = json.loads(render(report_of("Run lint.\n" * 3, ["removed"] * 3), "json"))["findings"]
    assert [each["patch"].count("+Run check.") for each in findings] == [1, 1, 1]


@pytest.mark.parametrize("name", ["text", "json", "markdown", "html"])
def test_a_report_grows_in_step_with_the_findings_on_one_line(name):
    small, large = (render(report_of("Run lint now. " * n, [""] * n), name) for n in (100, 1000))
    assert len(large) < 12 * len(small)
