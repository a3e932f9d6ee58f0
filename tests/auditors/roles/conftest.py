import pytest

from tests.support import Project


@pytest.fixture
def folder(tmp_path):
    """A project without git, for tests that need no history."""
    return Project(tmp_path / "folder", git=False)
