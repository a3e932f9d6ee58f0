import json

import pytest

ENTRY = {"rule": "instructions/dead-link", "path": "AGENTS.md", "subject": "gone.md"}


def holding(*findings):
    return {"format_version": 1, "findings": findings}


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"format_version": "1"}, 'should be a whole number without quotes, not "1"'),
        ({"format_version": 2}, "format version 2 is unknown; upgrade trueup"),
        ({"format_version": 1, "findings": {}}, "`findings` of the file should be a list, not {}"),
        ([], "the file should be an object"),
        (holding(ENTRY, ENTRY | {"subject": None}), "`subject` of finding 2 should be a string"),
        (holding({"rule": "a"}), "the key 'path' is missing from finding 1"),
        (holding("gone.md"), "finding 1 should be an object"),
    ],
)
def test_a_bad_baseline_names_the_cause(project, document, cause):
    project.commit({"AGENTS.md": "[a](gone.md)\n", ".trueup-baseline.json": json.dumps(document)})
    result = project.run()
    assert result.status == 2
    assert cause in result.err
