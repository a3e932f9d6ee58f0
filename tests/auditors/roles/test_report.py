"""`trueup roles`: its finding format on the five classic faults, its table, graph and exits."""

import re

import pytest

from tests.auditors.roles.teams import markdown_team, node_toml, toml_team
from tests.support import trueup

EDGES = [
    ("messenger", "orchestrator"),
    ("boss", "orchestrator"),
    ("orchestrator", "worker"),
    ("orchestrator", "critic"),
    ("orchestrator", "guardian"),
    ("critic", "guardian"),
]
BLOCK = re.compile(
    r"\[(?P<severity>BLOCKING|IMPORTANT|MINOR)\] Node: (?P<node>\S+)\n"
    r"Field: (?P<field>.+)\n"
    r"Check: (?P<check>.+)\n"
    r"(?P<judgment>Type: JUDGMENT-BASED\n)?"
    r"Result: FAIL\n"
    r"Issue: .+\n"
    r"Fix:\n(?P<fix>(?:  .+\n)+)"
)


@pytest.fixture
def output(folder):
    templates = {
        "critic": "Find flaws. Always end by sending a message via postman.\n",
        "boss": "Approve only sound plans, and tell orchestrator.\n",
        "guardian": "Check quality, then send a message.\n",
        "orchestrator": "Delegate to worker via postman.\n",
    }
    files = toml_team(templates, EDGES)
    files["nodes/worker.toml"] = files["nodes/worker.toml"].replace("You are worker.", "")
    folder.write(files)
    return folder.run("roles").out


def block(output, node, check):
    (found,) = (m for m in BLOCK.finditer(output) if (m["node"], m["check"]) == (node, check))
    return (
        found["severity"],
        found["field"],
        bool(found["judgment"]),
        " ".join(found["fix"].split()),
    )


def test_a_message_without_a_recipient(output):
    field = "nodes/critic.toml:[critic].template"
    fix = "Send your results to orchestrator."
    assert block(output, "critic", "Routing clarity") == ("IMPORTANT", field, False, fix)
    assert block(output, "critic", "Fallback routing")[3] == (
        "If orchestrator is absent from talks_to_line, send to guardian, who will relay."
    )


def test_approval_without_a_signal(output):
    *head, fix = block(output, "boss", "Completion protocol")
    assert head == ["IMPORTANT", "nodes/boss.toml:[boss].template", False]
    assert "APPROVED: <summary>" in fix and "REJECTED: <reason>" in fix


def test_an_unstated_relay_duty_is_worded_from_real_edges(output):
    *head, fix = block(output, "guardian", "Cross-edge consistency")
    assert head == ["IMPORTANT", "nodes/guardian.toml:[guardian].template", True]
    assert "critic" in fix and "orchestrator" in fix and "boss" not in fix


def test_an_empty_on_join(output):
    assert block(output, "worker", "on_join completeness") == (
        "MINOR",
        "nodes/worker.toml:[worker].on_join",
        False,
        'on_join = "You are worker. Send PONG to postman on startup, then await task assignment '
        'from orchestrator."',
    )


def test_postman_as_a_mere_way_of_routing(output):
    *head, fix = block(output, "orchestrator", "PONG awareness")
    assert head == ["BLOCKING", "nodes/orchestrator.toml:[orchestrator].template", False]
    assert "addressed TO postman" in fix


def test_findings_come_worst_first_and_then_the_table(output):
    blocks = list(BLOCK.finditer(output))
    severities = [each["severity"] for each in blocks]
    assert len(blocks) == output.count("Result: FAIL") and blocks[0].start() == 0
    assert severities == sorted(severities) and len(set(severities)) == 3
    rest = output[blocks[-1].end() :]
    assert re.search(r"^node +exists +pong +routing +completion +fallback +cross_edge", rest, re.M)
    assert re.search(r"^worker( +PASS){6} +FAIL$", rest, re.M)
    assert "INCONCLUSIVE (environment)" in rest and "`pong` era" in rest


def test_a_sound_team_passes(folder):
    folder.write(toml_team())
    assert (folder.run("roles").status, folder.findings("roles")) == (0, [])


def test_prose_fails_the_own_command_and_is_advice_in_check(project):
    project.commit(toml_team({"worker": "Work."}))
    assert (project.run("roles").status, project.run("check").status) == (1, 0)
    assert ("pong", "worker") in project.found("check")
    assert "configs" not in project.report("check")


def test_markdown_draws_the_graph_with_its_faults(folder):
    edges = [("desk", "end"), ("end", "coder")]
    folder.write(
        markdown_team({"desk": "Idle."}, edges, 'desk --- end\nend2 --> a\ndesk ---|"x| b')
    )
    graph = folder.run("roles", "--format", "markdown").out.partition("```mermaid\n")[2]
    assert '(["desk<br>has a fault"]):::fault' in graph and "-. not loaded .-" in graph
    assert '["#124;#34;x#124; b<br>fails: exists"]' in graph
    assert re.search(r'n\d\["end<br>fails: fallback', graph)


def test_the_html_page_draws_the_graph(folder):
    folder.write(toml_team({"boss": "Send PONG to postman, and DONE to lead."}))
    drawing = folder.run("roles", "--format", "html").out.partition("<svg")[2].partition("</svg")[0]
    assert "guardian" in drawing and "fails: fallback" in drawing


def test_dir_picks_one_configuration_and_paths_start_at_the_root(project):
    for name in ("one", "two"):
        team = toml_team({"worker": "Work."})
        project.write({f"config/{name}/{path}": text for path, text in team.items()})
    report = project.report("roles", "config/two")
    assert [config["path"] for config in report["configs"]] == ["config/two"]
    assert {f["path"] for f in report["findings"]} == {"config/two/nodes/worker.toml"}
    assert "Field: nodes/worker.toml:[worker].template" in project.run("roles", "config/two").out
    assert len(project.report("roles")["configs"]) == 2
    assert project.report("roles", "config/two/postman.toml") == report


def test_dir_may_lie_outside_the_current_repository(project, folder):
    folder.write(markdown_team())
    assert project.report("roles", folder.path)["configs"][0]["era"] == "markdown"


@pytest.mark.parametrize("name", ["docs", "nowhere"])
def test_a_dir_without_a_configuration_is_an_error(project, name):
    project.commit({"docs/postman.md": "# Postman\n\n## `GET /users`\n\nImport the collection.\n"})
    result = project.run("roles", name)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert name in result.err


def test_the_error_names_a_file_that_could_not_be_read(folder):
    folder.write({"postman.md": b"## `edges`\0"})
    result = folder.run("roles", ".")
    assert result.status == 2 and "NUL bytes" in result.err


def test_no_configuration_anywhere_is_a_note(project):
    project.commit({"x/nodes/a.toml": node_toml("a", ""), "postman.toml": "[api]\nurl = 'x'\n"})
    report = project.report("roles")
    assert (report["configs"], report["notes"]) == ([], ["No role configuration was found."])


def test_an_unknown_era_is_refused():
    result = trueup("roles", "--era", "bronze")
    assert result.status == 2 and "post-pong" in result.err


def test_a_check_that_is_off_keeps_its_cell_and_has_no_remedy(folder):
    folder.write(toml_team({"boss": "Send PONG to postman and DONE to lead."}))
    report = folder.report("roles", "--ignore", "fallback")
    assert report["configs"][0]["nodes"]["boss"]["fallback"] == "FAIL"
    assert report["findings"] == report["remedies"] == []


def test_two_findings_at_one_place_each_have_their_own_fix(folder):
    folder.write({".claude/agents/a.md": "---\ntools: Read\n---\n"})
    blocks = {(m["field"], m["fix"].strip()) for m in BLOCK.finditer(folder.run("roles").out)}
    assert blocks == {
        (".claude/agents/a.md:[a].name", "name: a"),
        (".claude/agents/a.md:[a].description", "Add `description` to the front matter."),
    }
