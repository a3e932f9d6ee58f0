"""What a commit answers for, and input that is odd or hostile."""

import os
import tempfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.auditors.roles.teams import EDGES, config_of, main_toml, markdown_team, toml_team
from tests.support import Project
from trueup.auditors.roles.survey import Survey
from trueup.engine import registry
from trueup.model import Problem, Severity


def test_an_edit_to_the_edges_audits_untouched_nodes(project):
    project.commit(toml_team({"boss": "Old debt."}))
    project.stage({"postman.toml": main_toml([e for e in EDGES if e != ("worker", "critic")])})
    findings = project.findings("check", "--staged")
    assert {f["path"] for f in findings} == {"nodes/worker.toml", "nodes/critic.toml"}
    assert ("cross-edge", "worker") in project.found("check", "--staged")
    assert project.run("hook", "--only", "roles").status == 0


def test_deleting_a_node_file_stops_the_commit(project):
    project.commit(toml_team())
    project.stage({"nodes/boss.toml": None})
    assert project.found("hook", "--only", "roles") == [("missing-node", "boss")]
    assert project.run("hook", "--only", "roles").status == 1


@pytest.mark.parametrize(
    "edit", [{"app.py": "", "docs/nodes/intro.md": "Hello."}, toml_team({"boss": "Older debt."})]
)
def test_a_commit_that_adds_no_fault_is_silent(project, edit):
    project.commit(toml_team({"boss": "Old debt."}))
    project.stage(edit)
    result = project.run("hook", "--only", "roles")
    assert (result.status, result.out) == (0, "")


def test_moving_a_configuration_introduces_nothing(project):
    team = toml_team({"boss": "Old debt."})
    project.commit({f"a/{path}": text for path, text in team.items()})
    project.move("a", "b")
    assert project.found("check", "--staged") == []


def test_the_review_of_a_change_draws_the_graph(project):
    project.commit(markdown_team())
    project.stage(markdown_team({"boss": "Idle."}))
    assert "```mermaid" in project.run("check", "--staged", "--format", "markdown").out


def test_a_comment_silences_a_check(folder):
    files = toml_team({"boss": "Send PONG to postman and DONE to lead."})
    assert "template =" in files["nodes/boss.toml"]
    marked = "# trueup: ignore[roles/fallback] lead is always up\ntemplate ="
    folder.write(files)
    assert folder.found("roles") == [("fallback", "boss")]
    folder.write({"nodes/boss.toml": files["nodes/boss.toml"].replace("template =", marked)})
    assert folder.found("roles") == []


def test_a_shell_command_is_never_run(folder, monkeypatch):
    monkeypatch.chdir(folder.path)
    folder.write(toml_team({"boss": "$(cat role.md; touch ran)"}))
    report = folder.report("roles")
    assert not (folder.path / "ran").exists()
    assert any("`$(...)` was not run" in note for note in report["notes"])
    assert {finding["judgment"] for finding in report["findings"]} == {True}


def test_a_link_out_of_the_repository_is_a_note(project, tmp_path):
    project.write(toml_team())
    (project.path / "nodes/boss.toml").rename(tmp_path / "boss.toml")
    os.symlink(tmp_path / "boss.toml", project.path / "nodes/boss.toml")
    report = project.report("roles")
    assert report["findings"] == []
    assert any(note.startswith("`nodes/boss.toml` was not audited") for note in report["notes"])


def test_a_patch_goes_to_the_file_behind_a_link(project):
    project.write(toml_team({"boss": "Work."}))
    (project.path / "nodes/boss.toml").rename(project.path / "boss.toml")
    os.symlink("../boss.toml", project.path / "nodes/boss.toml")
    project.mend("roles")
    assert project.found("roles") == []


@pytest.mark.parametrize("layout", [toml_team, markdown_team])
@pytest.mark.parametrize(
    "convert",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", " \t\n"),
        lambda text: text.replace(" to ", "\u00a0to\t"),
    ],
)
def test_line_ends_and_spacing_change_nothing(folder, layout, convert):
    files = layout({"worker": "Send DONE to boss.\n"})
    folder.write(files)
    expected = folder.found("roles"), config_of(folder)
    folder.write({path: convert(text) for path, text in files.items()})
    assert (folder.found("roles"), config_of(folder)) == expected


def test_utf16_is_named_as_the_cause(folder):
    folder.write({"postman.md": markdown_team()["postman.md"].encode("utf-16")})
    (finding,) = folder.findings("roles")
    assert finding["rule"] == "roles/broken-file" and "UTF-16" in finding["message"]


PIECES = """
lead boss worker postman to via not and or if send reports DONE absent from by who , : ( ) " ` ->
--to . | - ## ### `role` `worker` --- ``` $( <!-- に 送る ない class ui_node ::: ; %% [ ]
"""


@given(
    st.lists(st.sampled_from([*PIECES.split(), "\n", "\n\n"]), max_size=40).map(" ".join),
    st.sampled_from(["toml", "section", "graph"]),
)
def test_any_jumble_gets_a_report(text, where):
    files = {
        "toml": toml_team({"worker": text}),
        "section": markdown_team({"worker": text}),
        "graph": markdown_team(graph=text),
    }
    with tempfile.TemporaryDirectory() as name:
        project = Project(name, git=False)
        project.write(files[where])
        assert len(project.report("roles")["configs"]) == 1


@pytest.mark.parametrize("home", ["tests/fixtures/team", "vendor/team"])
def test_foreign_roles_are_audited_only_when_named(project, home):
    files = toml_team({"boss": "Work."}) | {".claude/agents/a.md": "---\nname: a\n---\n"}
    project.commit({"README.md": "Hello."})
    project.stage({f"{home}/{path}": text for path, text in files.items()})
    assert project.run("roles", ".").status == 2
    for command in (["roles"], ["check", "."], ["check", "--staged"]):
        assert project.found(*command, "--select", "roles") == []
    for command in ("roles", "check"):
        assert {("pong", "boss"), ("incomplete-agent", "a")} <= {*project.found(command, home)}


def test_a_rule_with_the_default_input_sees_every_team(project, monkeypatch):
    @Survey.rule("roles/boss", Severity.MINOR)
    def boss(survey):
        if survey.context.tree.exists("strike.txt"):
            roles = (role for role in survey.roles if role.name == "boss")
            yield from (Problem(role.node.span, role.name, "Nobody listens") for role in roles)

    checks_of, inputs_of = registry.checks_of, registry.inputs_of
    # The stored inputs know only of the rules in trueup's own code.
    ours = [*inputs_of("roles"), *boss.inputs]
    monkeypatch.setattr(registry, "inputs_of", lambda n: ours if n == "roles" else inputs_of(n))
    monkeypatch.setattr(registry, "checks_of", lambda n: checks_of(n) + [boss] * (n == "roles"))
    project.commit(toml_team())
    project.stage({"strike.txt": ""})
    assert project.found("check", "--staged") == [("boss", "boss")]
    assert "Check: roles/boss" in project.run("roles").out
