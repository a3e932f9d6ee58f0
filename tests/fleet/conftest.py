import pytest

from tests.fleet.organisation import Organisation


@pytest.fixture
def org(tmp_path, monkeypatch):
    return Organisation(tmp_path / "org", monkeypatch)
