from pathlib import Path

import pytest

from tests.auditors.specs.oven import trace_of

CASES = Path(__file__).with_name("regions.txt").read_text().split("\n=== ")[1:]


@pytest.mark.parametrize("case", CASES, ids=[case.partition("\n")[0] for case in CASES])
def test_the_region_is_the_marked_code(case):
    title, *lines = case.splitlines()
    path, placement = title.split()
    region = trace_of({path: "".join(f"{line[2:]}\n" for line in lines)}).citations[0].region
    marked = [number for number, line in enumerate(lines, 1) if line.startswith(">")]
    assert (region.line, region.end_line) == (marked[0], marked[-1])
    assert region.placement.name == placement


def test_a_region_says_whether_a_grammar_found_it():
    trace = trace_of({"a.go": "// @spec A-1\n", "a.swift": "// @spec A-1\n"})
    assert [each.region.grammar for each in trace.citations] == ["go", None]
