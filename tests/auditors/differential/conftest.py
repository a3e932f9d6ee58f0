import pytest

from tests.auditors.differential.doubles import KEY, Server
from tests.auditors.differential.shop import FILES


@pytest.fixture(scope="session")
def scanner_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("scanner")


@pytest.fixture(autouse=True)
def no_real_model(clean_environment, monkeypatch, tmp_path_factory, scanner_cache):
    """No login of the machine's is in reach, and the scanner's rules are compiled only once."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    for name in ("TRUEUP_MODEL", "TRUEUP_COMMAND", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
    # With no command, this back end can reach nothing.
    monkeypatch.setenv("TRUEUP_BACKEND", "command")
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(scanner_cache))


@pytest.fixture
def server(monkeypatch, no_real_model):
    with Server() as running:
        monkeypatch.setenv("TRUEUP_BACKEND", "openai")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{running.url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", running.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        yield running


@pytest.fixture
def model(server):
    return server.model


@pytest.fixture
def shop(project, server):
    project.commit(FILES)
    return project


@pytest.fixture
def audit(shop):
    """Audit one requirement, and give its entry of the JSON report."""

    def run(*flags, name="AUTH-LOCK-001"):
        (entry,) = shop.report("differential", name, "--yes", *flags)["audits"]
        return entry

    return run
