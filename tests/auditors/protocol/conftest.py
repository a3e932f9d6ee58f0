import pytest

from tests.auditors.protocol.workspace import Workspace


@pytest.fixture
def acme(tmp_path):
    """Eight repositories under the built-in pack."""
    return Workspace(tmp_path / "acme")


@pytest.fixture
def fleet(tmp_path):
    """Three AGENTS.md repositories under a pack of their own."""
    return Workspace(tmp_path / "fleet", "agents-fleet", "handbook", "AGENTS.md")
