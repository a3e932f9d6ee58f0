import json

import pytest

from tests.services.osv_server import OsvServer


@pytest.fixture(scope="session")
def _server():
    with OsvServer() as server:
        yield server


@pytest.fixture(autouse=True)
def osv(_server, monkeypatch):
    """Every test has the client pointed at this server, so none can reach the real one."""
    _server.reset()
    monkeypatch.setenv("TRUEUP_OSV_URL", _server.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return _server


@pytest.fixture
def audit(project):
    """Add files to the project, and return the JSON of an offline audit."""

    def run(files, *flags):
        project.stage(files)
        return project.report("health", "--offline", *flags)

    return run


@pytest.fixture
def database(tmp_path):
    """Write advisories to a folder, and return the flags that name it."""

    def write(*records):
        folder = tmp_path / "advisories"
        folder.mkdir(exist_ok=True)
        for record in records:
            (folder / f"{record['id']}.json").write_text(json.dumps(record))
        return "--osv-db", folder

    return write
