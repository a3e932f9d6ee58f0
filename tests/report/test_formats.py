import json
import re

import jsonschema
import pytest
from markdown_it import MarkdownIt

from tests.support import shared_file
from trueup.report.escape import markdown_cell, markdown_message
from trueup.report.sarif import line_hashes

# A folder's name that means something to a runner, a terminal and Markdown.
ODD = "a, b: 100% ##[error]`@octocat <img>\x1b[2J\n::error::x"


@pytest.fixture
def drifted(project):
    text = "# Guide\n\nQueries: `src/store.py`.\n::warning::quoted ```` {0}\n"
    project.commit({"AGENTS.md": text, "src/store.py": "store"})
    project.move("src/store.py", "src/kv.py")
    return project


@pytest.fixture
def odd(drifted):
    drifted.stage({f"{ODD}/AGENTS.md": "##[group]\x07 [a](gone.md)\n"})
    return drifted


def test_text_marks_the_span_and_suits_git_apply(drifted):
    text = drifted.run("--staged").out
    assert text.splitlines()[:5] == [
        "trueup audited the staged changes: 1 finding (1 important)",
        "",
        "AGENTS.md:3:11: important: `src/store.py` moved to `src/kv.py` in this change"
        " [instructions/stale-path]",
        "    3 | Queries: `src/store.py`.",
        "      |           ^^^^^^^^^^^^",
    ]
    drifted.apply(text)
    assert drifted.found() == []


def test_text_is_shielded_in_a_workflow_log(odd, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    first, *_, last = (text := odd.run().out).splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    assert not {"\x1b", "\x07"} & set(text)


def test_json_has_the_published_keys_and_no_command(odd):
    text = odd.run("--format", "json").out
    keys = "rule severity judgment known repo path line end_line column end_column subject message"
    assert all(
        {*keys.split(), "fingerprint", "patch"} <= set(f) for f in json.loads(text)["findings"]
    )
    assert json.loads(text)["findings"][1]["path"] == f"{ODD}/AGENTS.md"
    assert "##[" not in text


def test_annotations_are_one_command_each(odd):
    first, second = odd.run("--format", "github").out.splitlines()
    assert first.startswith(
        "::warning file=AGENTS.md,line=3,endLine=3,col=11,endColumn=23,"
        "title=instructions/stale-path::AGENTS.md:3:11: `src/store.py` moved"
    )
    assert second.startswith("::warning file=a%2C b%3A 100%25 ")
    assert second.split("::")[1].count(",") == 5


def test_markdown_keeps_text_as_text(odd):
    page = MarkdownIt().render(odd.run("--format", "markdown").out)
    assert "<img" not in page
    assert "@octocat" not in re.sub(r"(?s)<code.*?</code>", "", page)
    assert page.count("<pre>") == 1
    assert "{0}\n</code></pre>" in page


@pytest.mark.parametrize(
    "text", [ODD, "`a``@b`", "[x](http://y) ![z](w) #12", "# a | `b|@c`", "`@a"]
)
def test_a_message_makes_no_link_mention_or_cell(text):
    table = f"{markdown_message(text)}\n\n| a |\n| - |\n| {markdown_cell(text)} |"
    page = MarkdownIt().enable("table").render(table)
    assert not re.search(r"<(a|img|h1)\b|@\w|#\d|://", re.sub(r"<code>.*?</code>", "", page))


def test_sarif_passes_the_schema(odd):
    schema = json.loads(shared_file("reference/sarif-schema-2.1.0.json").read_text())
    jsonschema.validate(odd.run("--format", "sarif").json, schema)


def test_sarif_has_what_github_needs(odd):
    log = odd.run("--format", "sarif").json
    (run,) = log["runs"]
    assert (log["version"], run["columnKind"]) == ("2.1.0", "unicodeCodePoints")
    rules = run["tool"]["driver"]["rules"]
    for rule in rules:
        assert all(
            0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription")
        )
        assert rule["help"]["text"]
    assert len(run["results"]) == 2
    for result in run["results"]:
        place = result["locations"][0]["physicalLocation"]
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert re.fullmatch(r"[\w./%-]+", place["artifactLocation"]["uri"])
        assert len(place["region"]) == 4
        assert re.fullmatch(
            r"[0-9a-f]+:1", result["partialFingerprints"]["primaryLocationLineHash"]
        )
    (change,) = run["results"][0]["fixes"][0]["artifactChanges"]
    assert change["replacements"][0]["insertedContent"] == {"text": "src/kv.py"}


def test_line_hashes_are_githubs():
    assert line_hashes("") == ["c129715d7a2bc9a3:1"]
    assert line_hashes("x = 1\n")[0] == "8e00d41f0ebba6bf:1"
    assert line_hashes("first\n\tx=1\n")[1] == "8e00d41f0ebba6bf:1"


def test_gitlab_code_quality(drifted):
    (finding,) = drifted.findings()
    assert drifted.run("--format", "gitlab").json == [
        {
            "description": finding["message"],
            "check_name": "instructions/stale-path",
            "fingerprint": finding["fingerprint"],
            "severity": "major",
            "location": {"path": "AGENTS.md", "lines": {"begin": 3}},
        }
    ]
