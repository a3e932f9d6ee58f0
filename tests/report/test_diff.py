import tempfile

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import Project
from trueup.model import Edit, Finding, Fix, Report, Severity, Source, Span
from trueup.report.diff import patch_of

TEXT = st.lists(st.sampled_from(["a", "b", "é", "\n", "\n", "-- x\n"]), max_size=25).map("".join)


def report_of(source, edits):
    findings = (Finding("a/b", Severity.MINOR, each.span, "", "", Fix((each,))) for each in edits)
    return Report(tuple(findings), sources={(None, source.path): source})


@settings(max_examples=120)
@given(TEXT, st.sampled_from(["\n", "\r\n"]), st.sampled_from([b"", b"\xef\xbb\xbf"]), st.data())
def test_any_edits_make_a_patch_that_git_applies(text, newline, bom, data):
    source = Source.decode('odd "é" name', bom + text.replace("\n", newline).encode())
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=8, unique=True)))
    edits = [
        Edit(source.span(*pair), data.draw(TEXT))
        for pair in zip(cuts[::2], cuts[1::2], strict=False)
    ]
    report = report_of(source, edits)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, git=False)
        project.write({source.path: source.data})
        if patch := patch_of(report, report.findings, data.draw(st.sampled_from([1, 3]))):
            project.apply(patch)
        assert (project.path / source.path).read_bytes() == source.edited(edits).data


def test_a_patch_can_create_a_file(project):
    report = report_of(Source("new/file", "", exists=False), [Edit(Span("new/file"), "a\nb\n")])
    project.apply(patch_of(report, report.findings))
    assert project.read("new/file") == "a\nb\n"


def test_of_two_fixes_that_collide_the_first_is_kept():
    source = Source("a", "one two\n")
    report = report_of(source, [Edit(source.span(0, 5), "1"), Edit(source.span(4, 7), "2")])
    assert patch_of(report, report.findings).endswith("-one two\n+1wo\n")
