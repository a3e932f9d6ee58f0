"""Repositories that are not where the registry puts them: workspaces and clones."""

import shutil
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.auditors.protocol.workspace import (
    HOST,
    REGISTRY,
    SHOP,
    WEB,
    failing,
    unusual,
)
from tests.support import Project, trueup


def relocate(acme, place):
    """Rewrite the registry's paths."""
    for folder in acme.path.iterdir():
        acme.edit(HOST, f"`../{folder.name}`", f"`{place(folder.name)}`", REGISTRY)


def test_a_workspace_stands_in_for_the_paths_of_a_laptop(acme):
    relocate(acme, lambda name: f"H:\\Source\\{name}")
    assert acme.report()["repositories"][WEB]["state"] == "MISSING"
    assert acme.unusual("--workspace", acme.path) == {}
    assert (
        unusual(trueup("protocol", "-C", acme.path, "--workspace", ".", "--format", "json").json)
        == {}
    )


def test_a_workspace_is_searched_by_name_and_then_by_last_folder(acme):
    relocate(acme, lambda name: f"/home/ana/{name.replace('Acme.Docs', 'manual')}")
    (acme.path / "Acme.Docs").rename(acme.path / "manual")
    assert acme.unusual("--workspace", acme.path) == {}


def test_in_a_workspace_c2_follows_the_registrys_own_paths(acme):
    relocate(acme, lambda name: f"H:\\Source\\{name.replace(SHOP, f'Apps/{SHOP}')}")
    assert acme.unusual("--workspace", acme.path) == failing(SHOP, "C2")
    acme.mend(SHOP, "--workspace", acme.path)
    assert '"Acme.Web: ../../Acme.Web"' in acme.text(SHOP)
    assert acme.unusual("--workspace", acme.path) == {}


def test_relative_paths_start_where_the_registry_puts_its_own_repository(acme):
    acme.edit(HOST, "`../Acme.Core`", "`H:\\Source\\Acme.Core`", REGISTRY)
    assert acme.unusual("--workspace", acme.path) == {}
    assert acme.unusual() == {}


@pytest.fixture
def served(fleet, project, monkeypatch):
    """The fleet as git URLs, in a registry that lies in a repository of its own."""
    monkeypatch.setattr("trueup.services.remote_git.TIMEOUT_SECONDS", 20)
    fleet["api"].write({"data.bin": "not instructions\n" * 100})
    fleet.under_git("handbook", "api", "site")
    registry = fleet.host.read("REPOS.toml").replace('"."', '"../handbook"')
    for name in ("handbook", "api", "site"):
        registry = registry.replace(f"../{name}", fleet[name].path.as_uri())
    project.write({"REPOS.toml": registry, "pack.toml": fleet.host.read("pack.toml")})
    return project


def clones(tmp_path):
    return list((tmp_path / "cache/clones").glob("*/*"))


def test_urls_are_fetched_only_on_request(served, monkeypatch, tmp_path):
    monkeypatch.setenv("TRUEUP_CACHE_DIR", str(tmp_path / "cache"))
    assert "--clone" in served.findings("protocol")[0]["message"]
    assert served.run("hook", "--only", "protocol").status == 0
    assert clones(tmp_path) == []


def test_a_clone_holds_only_what_is_read_and_gives_the_same_findings(
    served, fleet, monkeypatch, tmp_path
):
    monkeypatch.setenv("TRUEUP_CACHE_DIR", str(tmp_path / "cache"))
    fleet.edit("handbook", "print", "log")
    fleet.host.commit()
    fleet["api"].commit(
        {"sub/AGENTS.md": "See `docs/gone.md` and `out/a.js`.\n", ".gitignore": "out\n"}
    )
    (fleet["site"].path / "AGENTS.md").rename(fleet["site"].path / "CLAUDE.md")
    (fleet["site"].path / "AGENTS.md").symlink_to("CLAUDE.md")
    fleet["site"].commit()
    findings = served.findings("protocol", "--clone")
    assert (len(findings), findings) == (3, fleet.report()["findings"])
    listing = ("cat-file", "--batch-all-objects", "--batch-check")
    held = "".join(Project(each, git=False).git(*listing) for each in clones(tmp_path))
    assert fleet["api"].git("rev-parse", "HEAD:AGENTS.md") in held
    assert fleet["api"].git("rev-parse", "HEAD:data.bin") not in held


def test_the_cache_is_reused_renewed_and_repaired(served, fleet, monkeypatch, tmp_path):
    monkeypatch.setenv("TRUEUP_CACHE_DIR", str(tmp_path / "cache"))
    assert served.findings("protocol", "--clone") == []
    first, second, _ = clones(tmp_path)
    (first / "kept").touch()
    shutil.rmtree(second / "objects/pack")
    assert served.findings("protocol", "--clone") == []
    assert (first / "kept").exists()
    fleet.edit("site", "pnpm", "npm")
    fleet["site"].commit()
    assert served.found("protocol", "--clone") == [("testing", "npm install")]


def test_a_clone_that_fails_is_missing_with_its_reason(served, fleet, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TRUEUP_CACHE_DIR", str(tmp_path / "file/cache"))
    shutil.rmtree(fleet["api"].path)
    report = served.report("protocol", "--clone")
    assert [facts["state"] for facts in report["repositories"].values()] == [None, "MISSING", None]
    assert "does not appear to be a git repository" in report["findings"][0]["message"]


def test_a_url_may_name_a_branch_and_may_not_name_a_program(served, fleet):
    fleet["site"].git("switch", "-qc", "next")
    fleet["site"].commit({"AGENTS.md": fleet.text("site").replace("pnpm", "npm")})
    fleet["site"].git("switch", "-q", "main")
    registry = served.read("REPOS.toml").replace('/site"', '/site#next"')
    served.write({"REPOS.toml": registry.replace(fleet["api"].path.as_uri(), "helper://api")})
    testing, missing = served.findings("protocol", "--clone")
    assert testing["rule"] == "protocol/testing"
    assert "transport 'helper' not allowed" in missing["message"]


def test_a_web_server_and_a_bare_folder_serve_too_and_no_password_is_shown_or_kept(
    served, fleet, monkeypatch, tmp_path
):
    monkeypatch.setenv("TRUEUP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("api", "site"):
        fleet[name].clone(tmp_path / f"www/{name}.git", "--bare").git("update-server-info")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://ana:sesame@127.0.0.1:{server.server_port}"
        registry = served.read("REPOS.toml").replace(fleet["api"].path.as_uri(), f"{url}/api.git")
        registry = registry.replace(fleet["site"].path.as_uri(), "../www/site.git")
        served.write({"REPOS.toml": f'{registry}[[repos]]\nname = "gone"\nurl = "{url}/gone.git"'})
        try:
            result = served.run("protocol", "--clone", "--format", "json")
        finally:
            server.shutdown()
    assert [(f["repo"], "not found" in f["message"]) for f in result.json["findings"]] == [
        ("gone", True)
    ]
    kept = b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file())
    assert b"sesame" not in result.out.encode() + kept


def test_a_server_that_never_answers_is_given_up_on_and_let_go(served, monkeypatch):
    monkeypatch.setattr("trueup.services.remote_git.TIMEOUT_SECONDS", 2)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.git"
        served.write({"REPOS.toml": f'host = "a"\nrepos.a = "{url}"'})
        assert "more than 2 seconds" in served.findings("protocol", "--clone")[0]["message"]
        server.settimeout(10)
        with server.accept()[0] as connection, connection.makefile("rb") as request:
            connection.settimeout(10)
            # This ends only when git's HTTP helper has ended too.
            assert request.read().startswith(b"GET ")


def test_a_block_that_only_the_host_marks_brings_the_hosts_past(served, fleet):
    served.write({"pack.toml": served.read("pack.toml").partition("[[shared]]")[0]})
    fleet.edit("handbook", "print", "log")
    fleet.host.commit()
    assert served.found("protocol", "--clone") == [("behind", "secrets")] * 2


def test_under_clone_a_dependency_passes_as_a_sibling(acme, project):
    acme.edit(SHOP, "../Acme.Web", "../Web")
    acme.under_git(HOST, SHOP)
    relocate(acme, lambda name: acme[name].path.as_uri())
    project.write({"REPOS.md": acme.host.read(REGISTRY)})
    (finding,) = project.findings("protocol", "--clone", "--repo", SHOP)
    assert finding["subject"] == "Acme.Web: ../Web"
    assert '+    "Acme.Web: ../Acme.Web",' in finding["patch"]
