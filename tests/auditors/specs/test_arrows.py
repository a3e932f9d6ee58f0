import pytest

from tests.auditors.specs.oven import BEEP, INDEX, OVEN, PAUSE, SPECS, trace_of
from trueup.auditors.specs.experimental import read_experimental

DOCUMENT = "docs/arrows/heat/stove.md"
FILES = {
    SPECS: BEEP,
    DOCUMENT: "## References\n\n[EARS](../../specs/oven-specs.md)\n",
    "docs/llds/stove.md": "",
    "src/oven.py": "",
}


@pytest.mark.parametrize(
    "index",
    [
        "arrows:\n  stove:\n    detail: heat/stove.md\n    audited_sha: 0123456\n    status: Ripe",
        "arrows:\n- id: stove\n  name: The Stove\n  detail: heat/stove.md",
        f"arrows:\n- name: stove\n  arrow_doc: {DOCUMENT}\n  source_dirs: [src/]",
        f"segments:\n- id: stove\n  arrow: {DOCUMENT}\n  lld: docs/llds/stove.md\n  sources: [src]",
        f"segments:\n- id: stove\n  specs: {SPECS}\n  design: docs/llds/stove.md\n  code: src/*.py",
        f"arrows:\n  stove:\n    specs: [{SPECS}]\n    path: docs/llds/stove.md#door",
        "arrows:\n  stove:\n    specs: docs/specs/\n    tests: [npm run build]\n    lld: null",
        f"arrows:\n- id: all\n  children: [stove]\n  specs: {SPECS}\n- id: stove\n  specs: {SPECS}",
        "arrows:\n  stove:\n    specs: [oven-specs.md, R-1.1]\n    tests: 12/12\n    lld: n/a",
        "arrows:\n  all:\n  stove:\n    parent: all\n    detail: heat/stove.md",
        "arrows:\n  all:\n    children:\n      stove:\n        detail: heat/stove.md",
    ],
)
def test_each_index_shape(project, index):
    project.write(FILES | {INDEX: index})
    report = project.report("specs", "--ignore", "uncited")
    assert [each["segment"] for each in report["requirements"]] == ["stove"]
    assert report["findings"] == []


def test_scalars_stay_strings():
    trace = trace_of({SPECS: BEEP, INDEX: f"arrows:\n- id: 0123\n  specs: {SPECS}\n"})
    assert trace.requirements[0].segment == "0123"


def test_the_index_may_keep_requirements_anywhere():
    trace = trace_of({"reqs/a.md": BEEP, INDEX: "arrows:\n  a:\n    specs: reqs/a.md\n"})
    assert [(each.path, each.segment) for each in trace.requirements] == [("reqs/a.md", "a")]


def test_the_owner_of_the_file_is_the_segment_whatever_the_prefix():
    files = {
        SPECS: BEEP,
        "docs/specs/loose-specs.md": PAUSE,
        INDEX: "arrows:\n  oven: {prefix: OVEN}\n  sound: {}\n",
        "docs/arrows/oven.md": f"OVEN-001 is in {SPECS}.\n\n## References\n\nNone.\n",
        "docs/arrows/sound.md": f"## References\n\n### EARS\n\n- `{SPECS}`\n",
    }
    found = {each.id: each.segment for each in trace_of(files).requirements}
    assert found == {"OVEN-001": "sound", "OVEN-002": None}


def test_segments_that_share_a_file_go_by_the_ids_that_they_list():
    files = {
        SPECS: BEEP + PAUSE + "- [x] **LAMP-UI-001**: The lamp shall glow.\n",
        INDEX: "arrows:\n  a:\n  b:\n  c:\n",
        "docs/arrows/a.md": f"Needs LAMP-UI-001.\n## References\n{SPECS}\n",
        "docs/arrows/b.md": f"## References\n{SPECS}\n## Coverage\nOVEN-002\n",
        "docs/arrows/c.md": f"## References\nLAMP-* in {SPECS}\n",
    }
    assert [each.segment for each in trace_of(files).requirements] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("files", "exists"),
    [
        ([INDEX, "docs/arrows/oven.md"], True),
        ([INDEX, "docs/arrows/heat/oven.md"], True),
        (["docs/arrows/oven.md"], False),
        ([INDEX, "docs/arrows/README.md", "docs/arrows/_experiments/a/A-1.md"], False),
    ],
)
def test_the_overlay_takes_an_index_and_a_document(files, exists):
    assert trace_of(dict.fromkeys(files, "")).projects[""].overlay.exists is exists


@pytest.mark.parametrize(
    ("index", "line", "severity"),
    [
        ("arrows:\n  oven:\n    next: a: b\n", 3, "blocking"),
        ("arrows:\n\toven: 1\n", 2, "blocking"),
        (b"\x00\x01\x02\x00\x00\xff", 1, "blocking"),
        ("", 1, "important"),
        ("- oven\n", 1, "important"),
        ("arrows: oven\n", 1, "important"),
        ("arrows:\n- id: oven\n- status: OK\n", 3, "important"),
    ],
)
def test_a_broken_index_is_a_finding_and_the_rest_is_still_read(project, index, line, severity):
    project.write(OVEN | {INDEX: index})
    report = project.report("specs")
    found = [(f["rule"], f["path"], f["line"], f["severity"]) for f in report["findings"]]
    assert found == [("specs/broken-index", INDEX, line, severity)]
    assert [each["segment"] for each in report["requirements"]] == ["oven", "oven"]


@pytest.mark.parametrize(
    ("old", "new", "entry", "mended"),
    [
        (DOCUMENT, "docs/arrows/stove.md", "detail: heat/stove.md", "detail: stove.md"),
        ("src/oven.py", "lib/oven.py", "code: ['src/oven.py']", "code: ['lib/oven.py']"),
        ("src/oven.py", "lib/oven.py", "source_dirs: [src/]", "source_dirs: [lib/]"),
    ],
)
def test_a_moved_file_gets_a_patch_in_the_index(project, old, new, entry, mended):
    project.commit(FILES | {INDEX: f"arrows:\n  stove:\n    {entry}\n"})
    project.move(old, new)
    assert project.run("hook").status == 1
    project.mend("check", "--staged")
    assert project.read(INDEX) == f"arrows:\n  stove:\n    {mended}\n"


def test_what_never_existed_fails_only_if_it_should_be_there(project):
    index = """\
arrows:
  oven: {detail: gone.md, code: [src/next.py, dist/out.js, ../other/a.py], lld: TBD}
  lamp: {status: UNMAPPED, lld: docs/llds/lamp.md}
  bell: {status: OBSOLETE, detail: bell.md}
"""
    project.commit({INDEX: index, ".gitignore": "dist/\n"})
    assert [(f["subject"], f["severity"]) for f in project.findings("specs")] == [
        ("gone.md", "important"),
        ("src/next.py", "minor"),
        ("docs/llds/lamp.md", "minor"),
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("bidirectional-differential:\n  ambient: false  # off\n  default-runs: 5", (False, 5)),
        ("```yaml\n# Ours\nbidirectional-differential:\n\tambient: False\n```", (False, None)),
        ("- `ambient: false`\n- **default-runs**: '7'", (False, 7)),
        ("- bidirectional-differential:\n  - ambient: no", (False, None)),
        ("other:\n  ambient: false\nbidirectional-differential:\n  default-runs: 2", (True, 2)),
        ("Nothing.\n\n## Music\nambient: false", (True, None)),
    ],
)
@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
def test_the_experimental_settings(name, body, expected):
    settings = read_experimental(trace_of({name: f"# Oven\n## LID Experimental\n{body}\n"}).tree)
    assert (settings.ambient, settings.default_runs, settings.flaws) == (*expected, ())


def test_a_setting_that_cannot_be_read_is_reported_when_it_is_committed(project):
    project.commit(OVEN)
    project.stage({"AGENTS.md": "## LID Experimental\nambient: maybe\ndefault-runs: 0\n"})
    found = project.found("check", "--staged", "--only", "specs")
    assert found == [("bad-setting", "ambient"), ("bad-setting", "default-runs")]
