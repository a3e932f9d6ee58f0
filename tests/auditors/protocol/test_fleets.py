"""Workspaces, clones, shards and their merging."""

import json
import shutil

import pytest

from tests.auditors.protocol.workspace import (
    DATA,
    FILE,
    HOST,
    REGISTRY,
    SHOP,
    WEB,
    failing,
    unusual,
)
from tests.support import Project, trueup
from trueup.report import FORMATS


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
def served(fleet, project):
    """The fleet as git URLs, in a registry that lies in a repository of its own."""
    fleet["api"].write({"data.bin": "not instructions\n" * 100})
    fleet.under_git("handbook", "api", "site")
    registry = fleet.host.read("REPOS.toml").replace('"."', '"../handbook"')
    for name in ("handbook", "api", "site"):
        fleet[name].git("config", "uploadpack.allowFilter", "true")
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


def test_under_clone_a_dependency_passes_as_a_sibling(acme, project):
    acme.edit(SHOP, "../Acme.Web", "../Web")
    acme.under_git(HOST, SHOP)
    relocate(acme, lambda name: acme[name].path.as_uri())
    project.write({"REPOS.md": acme.host.read(REGISTRY)})
    (finding,) = project.findings("protocol", "--clone", "--repo", SHOP)
    assert finding["subject"] == "Acme.Web: ../Web"
    assert '+    "Acme.Web: ../Acme.Web",' in finding["patch"]


@pytest.fixture
def shards(acme, tmp_path):
    acme.edit(HOST, "None.", "- Acme.Shop: C2\n- Acme.Data: P1", REGISTRY)
    acme.edit(HOST, "maintain rule 3", "maintain rule 18")
    acme.edit(SHOP, "../Acme.Web", "../Gone")
    acme.write(WEB, acme.text(WEB).replace("lossy", "short").replace("\n", "\r\n").encode("utf-16"))
    acme.write(DATA, acme.text(DATA) + "```\n")
    acme["Acme.Admin"].write({FILE: None})
    acme["Acme.New"].write({FILE: "New.\n"})
    shutil.rmtree(acme.path / "Acme.Docs")
    files = [tmp_path / f"shards/{index}.json" for index in range(1, 5)]
    files[0].parent.mkdir()
    for index, file in enumerate(files, 1):
        acme.run("--shard", f"{index}/4", "--format", "json", "--output", file)
    return files


def test_merged_shards_equal_the_whole_report_in_every_format(acme, shards):
    assert [len(json.loads(file.read_text())["matrix"]) for file in shards] == [2, 2, 2, 2]
    for name in FORMATS:
        whole = acme.run("--format", name)
        assert whole.status == 1
        assert trueup("merge", *reversed(shards), "--format", name) == whole


def test_merge_takes_a_folder_and_the_flags_that_choose_findings(acme, shards):
    flags = ("--select", "P7", "--format", "patch")
    assert trueup("merge", shards[0].parent, *flags).out == acme.run(*flags).out
    assert trueup("merge", *shards, "--fail-on", "never").status == 0


def test_merge_refuses_an_incomplete_or_mixed_set(acme, shards, tmp_path):
    def refusal(*files):
        result = trueup("merge", *files)
        assert (result.status, result.out) == (2, "")
        return result.err

    other, text = tmp_path / "other.json", shards[3].read_text()
    assert "missing shard 2/4, 4/4" in refusal(shards[0], shards[2])
    assert "are both shard 1/4" in refusal(*shards, shards[0])
    for damaged, cause in (
        (text[:200], "not a JSON report"),
        (text.replace('"format_version": 1', '"format_version": 2'), "can't read its format"),
        (text.replace('"span"', '"spam"'), "a damaged report"),
        (acme.run("--format", "json").out, "not the report of a shard"),
        (acme.run("--shard", "4/5", "--format", "json").out, "different runs"),
        (acme.run("--shard", "4/4", "--ignore", "P1", "--format", "json").out, "different runs"),
    ):
        other.write_text(damaged)
        assert cause in refusal(*shards[:3], other)


def test_more_shards_than_repositories_merge_too(fleet, tmp_path):
    for index in range(1, 6):
        fleet.run(
            "--shard", f"{index}/5", "--format", "json", "--output", tmp_path / f"{index}.json"
        )
    assert trueup("merge", *tmp_path.glob("*.json")) == fleet.run()


@pytest.mark.parametrize("shard", ["0/4", "5/4", "1", "a/b", "1/0"])
def test_a_shard_that_cannot_be_is_refused(acme, shard):
    result = acme.run("--shard", shard)
    assert result.status == 2
    assert "such as 2/4" in result.err
