import os
import shlex
import sys

import pytest
from hypothesis import HealthCheck, Phase, settings

from tests.support import ROOT, Project

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    # Shrinking a failure can take hundreds of runs of git.
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    """Keep the machine's git settings, caches, CI variables and keys out of every test."""
    foreign = (
        "GIT_",
        "GITHUB_",
        "PRE_COMMIT",
        "INPUT_",
        "RUNNER_",
        "ANTHROPIC_",
        "OPENAI_",
        "CLAUDE",
    )
    for name in list(os.environ):
        if name.startswith(foreign) or name in ("NO_COLOR", "FORCE_COLOR"):
            monkeypatch.delenv(name)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))
    monkeypatch.setenv("TRUEUP_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("TRUEUP_DEBUG", "1")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "src"))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    launcher = tmp_path / "bin/trueup"
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m trueup "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", f"{launcher.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TRUEUP_FORBID_SKIPS"):
        report.outcome, report.longrepr = (
            "failed",
            f"Skipped, where all must run: {report.longrepr}",
        )
    return report
