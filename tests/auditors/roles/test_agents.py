"""Copilot handoffs and Claude Code subagents."""

import pytest

from tests.auditors.roles.teams import place

STAGED = ("check", "--staged", "--only", "roles")
CODER, PLANNER = ".github/agents/coder.agent.md", ".github/agents/planner.agent.md"
BUILDER = ".github/agents/builder.agent.md"


def agent(*fields, body="Do the work well.\n"):
    return "\n".join(["---", *fields, "---", body])


def handoff(target):
    return agent("handoffs:", "  - label: Go", f"    agent: {target} # next", body="Plan.\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (handoff("coder"), handoff("builder")),
        (handoff('"coder"'), handoff('"builder"')),
        (agent("agents: ['other', 'coder']"), agent("agents: ['other', 'builder']")),
        (agent("agents:", "- coder"), agent("agents:", "- builder")),
    ],
)
def test_renaming_a_file_is_stopped_with_the_patch(project, before, after):
    project.commit({CODER: agent("description: Codes", body="Code.\n"), PLANNER: before})
    project.move(CODER, BUILDER)
    assert project.found(*STAGED) == [("dead-handoff", "coder")]
    assert project.run("hook", "--only", "roles").status == 1
    project.mend(*STAGED)
    assert project.read(PLANNER) == after


@pytest.mark.parametrize("target", ["coder", "The Coder"])
def test_changing_the_name_field_is_a_rename(project, target):
    project.commit({CODER: agent(f"name: {target}"), PLANNER: handoff(target)})
    project.stage({CODER: agent('name: "Builder: fast"')})
    project.mend(*STAGED)
    assert project.read(PLANNER) == handoff('"Builder: fast"')
    assert project.found("roles") == []


def test_a_short_file_is_followed_when_name_and_path_both_change(project):
    project.commit({CODER: agent("name: the-coder", body="Go."), PLANNER: handoff("the-coder")})
    project.stage({CODER: None, BUILDER: agent("name: " + "builder" * 9, body="Go.")})
    project.mend(*STAGED)
    assert project.read(PLANNER) == handoff("builder" * 9)


def test_old_renames_and_deletions_are_found_in_history(project):
    old = ".github/agents/old.agent.md"
    project.commit(
        {CODER: agent("name: Coder"), old: "Old.", PLANNER: agent("agents: [Coder, old]")}
    )
    renamed = project.commit({CODER: agent("name: Maker")})
    deleted = project.commit({old: None})
    first, second = project.findings("roles")
    assert f"was renamed to `Maker` in {renamed[:7]}" in first["message"]
    assert f"was deleted in {deleted[:7]}" in second["message"] and second["patch"] is None
    assert place(second) == (PLANNER, 2, 17)
    project.stage({CODER: agent("name: Maker", body="More.")})
    assert project.found(*STAGED) == []


@pytest.mark.parametrize(
    "target", ["agent", "Plan", "'*'", "org-reviewer", "The Coder", "coder", "aide"]
)
def test_names_that_may_be_right_pass(project, target):
    others = {
        CODER: agent("name: The Coder"),
        ".github/agents/plan.agent.md": "Plan.",
        ".claude/agents/x.md": agent("name: aide", "description: Helps out"),
    }
    project.commit(others | {PLANNER: handoff(target)})
    assert project.found("roles") == []


def test_letter_case_is_evidence_without_history(folder):
    folder.write({CODER: agent("name: Reviewer"), PLANNER: handoff("reviewer")})
    folder.mend("roles")
    assert folder.read(PLANNER) == handoff("Reviewer")


def test_a_shallow_clone_says_what_it_cannot_know(project, tmp_path):
    project.commit({CODER: "Code.", PLANNER: handoff("coder")})
    project.commit({CODER: None})
    report = project.clone(tmp_path / "clone", "--depth=1").report("roles")
    assert report["findings"] == [] and any("shallow" in note for note in report["notes"])


@pytest.mark.parametrize(
    "tools", ["Read, Agent(Explore, {})", "[Read, Agent(x, {})]", "\n  - Task({})", "'Agent({})'"]
)
def test_a_subagent_that_another_may_spawn(project, tools):
    def lead(name):
        return agent("name: lead", "description: Leads on", f"tools: {tools.format(name)}")

    path = ".claude/agents/team/coder.md"
    project.commit(
        {".claude/agents/lead.md": lead("coder"), path: agent("name: coder", "description: Codes")}
    )
    project.stage({path: agent("name: maker", "description: Codes")})
    project.mend(*STAGED)
    assert project.read(".claude/agents/lead.md") == lead("maker")


def test_a_duplicate_name_counts_within_one_folder(folder):
    text = agent("name: reviewer", "description: Reviews")
    folder.write({f"{up}.claude/agents/reviewer.md": text for up in ("", "app/")})
    assert folder.found("roles") == []
    folder.write({".claude/agents/more/a.md": text.replace("reviewer", '"reviewer"')})
    (finding,) = folder.findings("roles")
    assert (finding["rule"], place(finding)) == (
        "roles/duplicate-agent",
        (".claude/agents/more/a.md", 2, 7),
    )


@pytest.mark.parametrize(
    ("name", "text", "severities"),
    [
        ("a.md", agent("description: Reviews"), ["blocking"]),
        ("a.md", agent("name: a"), ["blocking"]),
        ("a.md", agent("name: a", 'description: ""'), ["blocking"]),
        ("a.md", agent("name:", "tools: Read"), ["blocking", "blocking"]),
        ("a.md", "Just text.", ["minor"]),
        ("a.md", agent("name: a", "description: >", "  Reviews."), []),
        ("a.md", agent("name: a", "description: Use it: often"), []),
        ("a.md", agent("name: [a"), []),
        ("README.md", "About the agents.", []),
        ("notes/style.md", "A reference.", []),
    ],
)
def test_a_subagent_needs_a_name_and_a_description(folder, name, text, severities):
    folder.write({f".claude/agents/{name}": text})
    assert [finding["severity"] for finding in folder.findings("roles")] == severities


def test_a_link_to_an_agent_is_no_duplicate(folder):
    folder.write({".claude/agents/a.md": agent("name: a", "description: Reviews")})
    (folder.path / ".claude/agents/b.md").symlink_to("a.md")
    assert folder.found("roles") == []


def test_a_missing_name_is_taken_from_the_file(folder):
    folder.write({".claude/agents/reviewer.md": agent("description: Reviews")})
    folder.mend("roles")
    assert folder.report("roles")["agent_sets"][0]["agents"] == ["reviewer"]
