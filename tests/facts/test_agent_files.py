import re
from typing import get_args

import pytest

from scripts.generate import FAULTS
from trueup.facts.agent_files import INSTRUCTION_FILES, classify
from trueup.facts.agent_settings import classify_settings
from trueup.facts.clients import Evidence, Holds, Role, clients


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


def sample_of(pattern):
    """A path that one of the table's patterns is meant to match."""
    return re.sub(r"\{([^,}]*).*?\}", r"\1", pattern).replace("**", "deep").replace("*", "any")


@pytest.mark.parametrize("key", clients())
def test_no_entry_of_the_table_is_hidden_by_another(key):
    client = clients()[key]
    for kind in client.files:
        assert {classify(f"web/{sample_of(each)}") for each in kind.at} == {(kind, "web")}
    for kind in client.settings:
        for pattern in kind.at:
            assert classify_settings(f"web/{sample_of(pattern)}") == (kind, "web")
    for folder in client.skills:
        kind, home = classify(f"web/{folder}/ship/SKILL.md")
        assert (kind.role, kind.client, home) == ("skill", key, "web")


@pytest.mark.parametrize("client", clients().values(), ids=clients())
def test_the_table_uses_only_known_words(client):
    kinds = {kind.name for each in clients().values() for kind in each.files}
    fields = [field for kind in client.settings for field in kind.fields]
    verdicts = (client.skips, client.misreads, client.accepts)
    marked = [client, client.imports, *client.settings, *fields, *filter(None, [client.scope])]
    assert set(client.also_loads) <= kinds
    assert {kind.role for kind in client.files}.union(*verdicts) <= set(get_args(Role))
    assert {field.holds for field in fields} <= set(get_args(Holds))
    assert {each.evidence for each in marked} <= set(get_args(Evidence))
    named = {fault for table in verdicts for faults in table.values() for fault in faults}
    assert named <= set(FAULTS)
