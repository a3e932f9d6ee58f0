import pytest

from trueup.facts.agent_files import INSTRUCTION_FILES, classify


@pytest.mark.parametrize(
    ("path", "kind", "home"),
    [
        ("web/AGENTS.md", "agents", "web"),
        ("web/.claude/CLAUDE.md", "claude", "web"),
        (".claude/agents/review/security.md", "claude-agent", ""),
        ("web/.cursor/rules/style.mdc", "cursor-rule", "web"),
    ],
)
def test_a_path_tells_the_kind_and_the_project(path, kind, home):
    found, project = classify(path)
    assert (found.name, project) == (kind, home)


@pytest.mark.parametrize("path", ["README.md", "MY_AGENTS.md", ".github/xclaude/agents/a.md"])
def test_other_files_have_no_kind(path):
    assert classify(path) is None


@pytest.mark.parametrize("path", INSTRUCTION_FILES)
def test_a_projects_own_files_are_always_loaded(path):
    assert classify(path)[0].standing
