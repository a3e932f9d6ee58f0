"""No text makes the readers crash, or point outside their file."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.auditors.specs.oven import INDEX, SPECS, trace_of

COMMON = ["\n", "\n", "\n\n", " ", "    ", "\t", "é", "A-1", "A-2b", "(", ")", '"', "`", ":", ", "]
PROSE = ["- ", "[x] ", "[ ]", "**", "|", "shall ", "```", "<!--", "-->", "*(", ")*", "a.py:1", "."]
CODE = [
    *("# @spec A-1", "// @spec A-1", "/* @spec A-1 */", '"""@spec A-1"""', " through ", "/002"),
    *(
        "def f():",
        "fn f() {",
        "class A",
        "{",
        "}",
        "x = 1",
        "#[test]",
        "@x",
        "/*",
        "end",
        "import a",
    ),
]
YAML = ["arrows:", "- ", "id: ", "specs: ", "detail: ", "children: ", "[", "]", "../", "*", "a.md"]
ENDINGS = ["py", "tsx", "rs", "go", "rb", "java", "kt", "cs", "php", "swift", "sh", "ex", "html"]


def texts(pieces):
    return st.lists(st.sampled_from([*COMMON, *pieces, *pieces]), max_size=40).map("".join)


@settings(max_examples=200)
@given(texts(PROSE), texts(YAML))
def test_any_spec_file_and_index(text, index):
    trace = trace_of({SPECS: f"- [x] A-9: {text}", INDEX: f"arrows:\n  a:\n    {index}"})
    assert trace.requirements
    for each in trace.requirements:
        line = trace.tree.read(SPECS).line(each.span.line)
        assert line[each.span.column - 1 : each.span.end_column - 1] == each.id


@settings(max_examples=400)
@given(st.sampled_from(ENDINGS), texts(CODE))
def test_any_code(ending, text):
    opening = {"py": "#", "rb": "#", "sh": "#", "ex": "#", "php": "<?php //", "html": "<!--"}
    text = f"{opening.get(ending, '//')} @spec A-9 {'-->' * (ending == 'html')}\n{text}"
    citations = trace_of({f"a.{ending}": text}).citations
    # Whatever follows it, a citation on the first line is found.
    assert citations[0].id == "A-9"
    for each in citations:
        assert 1 <= each.region.line <= each.region.end_line <= text.count("\n") + 1
