"""What holds for every format."""

import random
import subprocess
import sys

import pytest

from tests.auditors.specs.features import CRITERIA, KIRO, MAIN, OPENSPEC, SPEC, SPEC_KIT, verdicts
from tests.auditors.specs.oven import INDEX, OVEN, trace_of
from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.repo.repository import Repository

ALL = OVEN | KIRO | SPEC_KIT | OPENSPEC
each_format = pytest.mark.parametrize(
    ("files", "kind", "name", "code"),
    [
        (KIRO, "kiro", "oven-timer/1.2", "src/timer.py"),
        (SPEC_KIT, "spec-kit", "001-oven/FR-002", "src/heater.py"),
        (OPENSPEC, "openspec", "oven/timer-alarm", "src/alarm.py"),
    ],
)


@each_format
def test_coverage_detail_and_init(project, files, kind, name, code):
    project.commit(files)
    report = project.report("specs", name)
    [found] = report["requirements"]
    feature = name.partition("/")[0]
    assert (found["format"], found["feature"], found["project"]) == (kind, feature, ".")
    assert [each["path"] for each in found["citations"]] == [code]
    assert "return oven." in project.run("specs", name).out
    assert any(line.split()[:1] == [feature] for line in project.run("specs").out.splitlines())
    assert f"requirements: {kind} " in project.run("init", "--source", "x", "--rev", "v1").out


@each_format
def test_a_change_to_cited_code_touches_the_requirement(project, files, kind, name, code):
    project.commit(files)
    project.stage({code: files[code].replace("return oven.", "return not oven.")})
    report = run(Repository.open(project.path).staged(), Request(auditors=("specs",)))
    assert (report.findings, report.data["touched_requirements"]) == ((), [name])
    [section] = report.sections
    assert section.in_review and f"`trueup differential {name}`" in section.lines[0]


@each_format
def test_an_ordinary_commit_loads_nothing(project, files, kind, name, code):
    project.commit(files | {"a.py": "import requests\n"})
    project.stage({"a.py": "import requests\nrequests.get(1.5)\n"})
    project.run("--staged")
    script = (
        "import sys, trueup.cli.main as m; m.main(['hook', '--only', 'specs']); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=project.path, capture_output=True)
    loaded = set(done.stdout.decode().split())
    assert "trueup.auditors.specs.inputs" in loaded
    assert not loaded & {"trueup.auditors.specs.survey", "bs4"}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "  \n").rstrip().encode(),
    ],
)
def test_four_formats_side_by_side_however_they_are_saved(project, save):
    project.commit({path: save(text) for path, text in ALL.items()})
    report = project.report("specs")
    assert report["findings"] == report["notes"] == []
    trace = trace_of(ALL)
    expected = [(x.id, x.status, x.text, len(trace.citations_of(x))) for x in trace.requirements]
    found = report["requirements"]
    assert [(x["id"], x["status"], x["text"], len(x["citations"])) for x in found] == expected


def test_an_exact_link_fails_whatever_its_format(project):
    links = "oven-timer/1.9", "001-oven/FR-009", "oven/Bell", "oven/OVEN-009", "oven-time/1.1"
    code = "".join(f"# @spec {each}\n" for each in (*links, "HTTP/1.1"))
    project.commit(ALL | {"a.py": code + "# e.g. @spec oven-timer/1.8\n"})
    subjects = "1.9", "FR-009", "Bell", "OVEN-009", "oven-time/1.1"
    assert verdicts(project, "specs") == [("dangling-citation", x, True) for x in subjects]


def test_a_bare_id_shows_each_feature_s_and_a_heading_may_have_spaces(project):
    project.commit(ALL)
    found = project.report("specs", "FR-001", "oven/Timer alarm")["requirements"]
    assert [each["feature"] for each in found] == ["001-oven", "002-lamp", "oven"]
    result = project.run("specs", "oven-timer/1.3")
    assert result.status == 2 and "`oven-timer/1.2`" in result.err


def test_a_nested_project_keeps_its_ids_to_itself(project):
    nested = {f"examples/a/{path}": text for path, text in SPEC_KIT.items()}
    project.commit(nested | {"a.py": "# FR-002, FR-130\n"})
    report = project.report("specs", "FR-002")
    [found] = report["requirements"]
    assert (found["project"], len(found["citations"])) == ("examples/a", 1)
    assert project.found("specs") == []


def test_a_project_with_an_arrow_index_keeps_its_files():
    files = {INDEX: "arrows: {}\n", "docs/specs/001-oven/spec.md": "- [x] **FR-001**: Heat.\n"}
    assert [each.key for each in trace_of(files).requirements] == [("", "FR-001")]


@pytest.mark.parametrize(
    "path", [CRITERIA, SPEC, MAIN, "docs/specs/a-specs.md", ".claude/specs/a/requirements.md"]
)
def test_a_file_that_yields_nothing_is_named(project, path):
    project.commit({path: "# Oven\n\nIt heats.\n", "docs/specs/design.md": "A note.\n"})
    [note] = project.report("specs")["notes"]
    assert f"`{path}`" in note and "design.md" not in note


def test_an_unreadable_spec_is_one_finding(project):
    project.commit(KIRO | {CRITERIA: b"\x00\x01\x02"})
    assert project.found("specs") == [("unreadable-file", CRITERIA)]


def test_scrambled_files_crash_nothing(project):
    rng, files = random.Random(3), KIRO | SPEC_KIT | OPENSPEC
    pieces = [piece for text in files.values() for piece in text.replace("\n", "\n ").split(" ")]
    project.commit(files)
    for _ in range(15):
        scrambled = {}
        for path, text in files.items():
            words = text.split(" ")
            for _ in range(3):
                words[rng.randrange(len(words))] = rng.choice(pieces)
            scrambled[path] = " ".join(words)
        project.write(scrambled)
        assert project.run("specs", "--base", "HEAD", "--format", "patch").status in (0, 1)
