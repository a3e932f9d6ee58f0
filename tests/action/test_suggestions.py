"""Accepting the posted suggestions gives the bytes that their findings' patches give."""

import difflib
import re
import tempfile

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.action.workflow import Workflow
from trueup.action.comments import inline_comments
from trueup.action.suggestions import read_hunks
from trueup.model import Edit, Finding, Fix, Report, Severity, Source

FAULTS = [
    "See `src/Store.py`.",
    "[a](src/STORE.py) é ``` `src/store.PY`",
    "Use `src/old.py`.",
    "[b](gone.md)",
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 24),
        st.integers(0, 2),
        st.lists(st.sampled_from([*FAULTS, "", "Fine."]), max_size=2),
    ),
    min_size=1,
    max_size=5,
)


def edited(lines, edits):
    lines = list(lines)
    for place, removed, added in edits:
        lines[place : place + removed] = added
    return lines


def accepted(text, comments):
    lines = text.split("\n")
    for comment in sorted(comments, key=lambda each: -each["line"]):
        block = re.search(r"(?s)(`{3,})suggestion\n(.*)\1$", comment["body"])[2]
        lines[comment.get("start_line", comment["line"]) - 1 : comment["line"]] = block.split("\n")[
            :-1
        ]
    return "\n".join(lines)


@settings(max_examples=25)
@given(EDITS, st.integers(0, 6), st.sampled_from(["\n", ""]))
def test_suggestions_equal_patches(edits, shift, ending):
    top = [f"Preamble {number}." for number in range(8)]
    body = [FAULTS[2] if number % 6 == 2 else f"Rule {number}." for number in range(24)]
    texts = {"AGENTS.md": top + body}

    def joined(files):
        return {path: "\n".join(lines) + ending for path, lines in files.items()}

    with tempfile.TemporaryDirectory() as folder:
        job = Workflow(folder, {**joined(texts), "src/store.py": "store", "src/old.py": "old"})
        job.on_main(joined({"AGENTS.md": ["New on main."] * shift + top + body}))
        job.origin.move("src/old.py", "src/new.py")
        job.origin.commit(joined({"AGENTS.md": top + edited(body, edits)}))
        job.run()
        job.github.close()
        assert (
            job.github.writes.count(("POST", "/repos/acme/app/pulls/7/reviews"))
            == len(job.github.reviews)
            <= 1
        )

        suggested = [each for each in job.github.comments if "suggestion\n" in each["body"]]
        expected = accepted(job.origin.read("AGENTS.md"), suggested)
        markers = "".join(each["body"].partition("\n")[0] for each in suggested)
        for fingerprint in re.findall(r"[0-9a-f]{20}", markers):
            before = next(f for f in job.report()["findings"] if f["fingerprint"] == fingerprint)
            now = job.origin.findings("--base", "main")
            same = (
                f for f in now if (f["line"], f["subject"]) == (before["line"], before["subject"])
            )
            job.origin.apply(next(same)["patch"])
        assert job.origin.read("AGENTS.md") == expected


@settings(max_examples=150)
@given(EDITS, st.sampled_from(["\n", ""]), st.data())
def test_fixes_that_insert_and_delete_lines_too(change, ending, data):
    old = [f"Rule {number}." for number in range(24)]
    new = edited(old, change)
    source = Source("AGENTS.md", "\n".join(new) + ending)
    patch = "\n".join(list(difflib.unified_diff(old, new, lineterm=""))[2:])
    places = st.sampled_from([m.start() for m in re.finditer(r"(?m)^|$| ", source.text)])
    cuts = sorted(data.draw(st.lists(places, min_size=2, max_size=8)))
    texts = st.sampled_from(["", "x", "x\n", "\n", "x\ny\n```\n"])
    edits = [
        Edit(source.span(*pair), data.draw(texts))
        for pair in zip(cuts[::2], cuts[1::2], strict=False)
    ]
    findings = [Finding("a/b", Severity.MINOR, each.span, "", "m", Fix((each,))) for each in edits]
    report = Report(tuple(findings), sources={(None, source.path): source})

    comments = inline_comments(report, findings, {source.path: read_hunks(patch, source)}, "all")
    suggested = [each for each in comments if "suggestion\n" in each.body]
    mended = source.edited(
        f.fix.edits[0] for f in findings if any(f in c.findings for c in suggested)
    )
    assert accepted(source.text, [each.as_request() for each in suggested]) == mended.text
