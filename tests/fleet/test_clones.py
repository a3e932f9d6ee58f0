"""A registry of git URLs."""

import shutil

import pytest

from tests.fleet.organisation import fleet, rows
from tests.support import Project


@pytest.fixture
def registry(org, tmp_path, monkeypatch):
    monkeypatch.setenv("TRUEUP_CACHE_DIR", str(tmp_path / "cache"))
    urls = [(org.path / name).as_uri() for name in ("api", "docs", "web")]
    (tmp_path / "repos.txt").write_text("\n".join(urls))
    return "--registry", tmp_path / "repos.txt"


def test_clones_bring_the_history_and_give_the_same_report(org, registry, tmp_path):
    assert "only `--clone` fetches" in rows(*registry)["api"]["reason"]
    assert not (tmp_path / "cache/clones").exists()
    assert fleet(*registry, "--clone", "--format", "json").json == org.report()


def test_later_runs_only_fetch_and_mend_a_damaged_cache(org, registry, tmp_path):
    first = rows(*registry, "--clone")
    stores = list((tmp_path / "cache").glob("clones/fleet/*/store.git"))
    for store in stores:
        (store / "kept").touch()
    org.docs.commit({"src/store.py": None})
    next((tmp_path / "cache").glob("clones/fleet/*/*/web/AGENTS.md")).unlink()
    second = rows(*registry, "--clone")
    assert (second["docs"]["failing"], second["web"]) == (1, first["web"])
    assert [(store / "kept").exists() for store in stores] == [True] * 3
    for store in stores:
        shutil.rmtree(store / "objects")
    assert rows(*registry, "--clone") == second


def test_a_failed_fetch_is_a_row_and_a_url_may_name_a_branch(org, registry):
    org.api.git("branch", "old", "HEAD^")
    org.api.git("tag", "-am", "First", "v1", "HEAD^")
    url = org.api.path.as_uri()
    registry[1].write_text(f"{url}#old\n{url}#v1\n{url}-gone\n")
    found = rows(*registry, "--clone")
    assert "does not appear to be a git repository" in found.pop("api-gone")["reason"]
    assert [row["commit"] for row in found.values()] == [org.api.git("rev-parse", "old")] * 2


def test_a_clone_runs_no_filter(org, registry, tmp_path, monkeypatch):
    org.api.commit({".gitattributes": "* filter=mine\n"})
    command = f"touch {tmp_path / 'ran'}; cat"
    settings = f'[filter "mine"]\nsmudge = "{command}"\nclean = "{command}"\nrequired = true\n'
    Project(tmp_path, git=False).write({"gitconfig": settings})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    for _ in ("clones", "reuses"):
        assert rows(*registry, "--clone")["api"]["failing"] == 2
    assert not (tmp_path / "ran").exists()
