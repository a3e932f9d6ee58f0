import pytest

from tests.auditors.recheck.shop import FILES


@pytest.fixture
def shop(project):
    project.commit(FILES)
    return project
