"""What users stored with release e90f650 opens whole. Nothing in `stored/` is ever rewritten."""

import tomllib
from pathlib import Path

import pytest

from trueup.engine.config import load_config
from trueup.repo.repository import Repository

STORED = Path(__file__).parent / "stored"
# The repository for which that release wrote `known.json`.
FILES = {
    "AGENTS.md": "See [set-up](docs/setup.md), [again](docs/setup.md) and [café](docs/café.md).\n",
    "archive/AGENTS.md": "See [old](gone.md).\n",
    "drafts/AGENTS.md": "See [later](later.md) and [this](#nowhere).\n",
    "guides/deploy.md": "See [hosts](hosts.md).\n",
    "requirements/oven.md": "- [x] **OVEN-UI-001**: The oven shall beep.\n",
    "checks/oven.py": "# @spec OVEN-UI-001, OVEN-UI-002\ndef check():\n    pass\n",
}


@pytest.fixture
def shop(project):
    project.commit(FILES | {n: (STORED / n).read_bytes() for n in ("trueup.toml", "known.json")})
    return project


def test_a_configuration_keeps_every_value(shop):
    written = tomllib.loads(shop.read("trueup.toml"))
    for _cold_then_cached in range(2):
        assert load_config(Repository.open(shop.path).whole().tree).values == written


def test_a_configuration_keeps_its_effect(shop):
    findings = shop.findings("--only", "instructions,specs")
    assert {(each["path"], each["subject"], each["severity"]) for each in findings} == {
        ("AGENTS.md", "docs/setup.md", "blocking"),
        ("AGENTS.md", "docs/café.md", "blocking"),
        ("guides/deploy.md", "hosts.md", "blocking"),
        ("drafts/AGENTS.md", "later.md", "minor"),
        ("checks/oven.py", "OVEN-UI-002", "important"),
    }


def test_a_baseline_still_covers_its_findings(shop):
    findings = shop.findings("--only", "instructions,specs")
    assert [(each["known"], each["fails"]) for each in findings] == [(True, False)] * 6


def test_fingerprints_stay_the_same(shop):
    findings = shop.findings("--only", "instructions,specs")
    assert sorted(each["fingerprint"] for each in findings) == (
        (STORED / "fingerprints.txt").read_text().split()
    )
