"""Which repositories and files the auditor takes up, with and without its shortcuts."""

import subprocess
import sys

import pytest

from tests.auditors.protocol.workspace import FILE, HOST, REGISTRY, SHOP, WEB
from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.repo.repository import Repository

PACK = '[[rules]]\nid = "tests"\nsummary = "Tests."\nrequire = "make test"\nfile = "{}"\n'


def rules(project, *, staged=False, shortcuts=True):
    target = Repository.open(str(project.path)).target(staged=staged)
    report = run(target, Request(("protocol",), shortcuts=shortcuts))
    return [(finding.rule, finding.path) for finding in report.findings]


def test_listing_the_rules_does_not_import_pydantic():
    code = (
        "import sys; from trueup.engine.registry import rules_of;"
        "print(len(rules_of('protocol')), 'pydantic' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "27 False\n"


@pytest.mark.parametrize("staged", [False, True])
def test_a_repository_that_has_not_opted_in_is_left_alone(acme, staged):
    # Its dependency holds a registry that lists it, but its own file follows no protocol.
    acme.under_git(SHOP)
    shop = acme[SHOP]
    shop.commit({FILE: "# Shop\n"})
    shop.stage({FILE: "# Shop\n\nBe brief.\n", "REPOS.md": "Repositories that we like.\n"})
    assert rules(shop, staged=staged, shortcuts=False) == []


@pytest.mark.parametrize("shortcuts", [True, False])
def test_a_commit_gets_the_same_findings_without_shortcuts(acme, shortcuts):
    acme.under_git(WEB)
    web = acme[WEB]
    web.stage({FILE: acme.text(WEB).replace("lossy", "short")})
    assert rules(web, staged=True, shortcuts=shortcuts) == [("protocol/P7", FILE)]
    web.commit({})
    web.stage({"main.py": "print()\n"})
    assert rules(web, staged=True, shortcuts=shortcuts) == []


def test_a_registry_among_fixtures_opts_nobody_in(acme, project):
    broken = acme[HOST].read(REGISTRY).replace("Acme.Web", "Acme.Data")
    project.commit({f"tests/fixtures/{REGISTRY}": broken})
    assert rules(project) == []


@pytest.mark.parametrize(
    ("glob", "path"),
    [("**/AGENTS.md", "app/AGENTS.md"), ("vendor/*/AGENTS.md", "vendor/lib/AGENTS.md")],
)
def test_a_glob_skips_vendored_files_unless_it_names_their_folder(project, glob, path):
    files = dict.fromkeys(["app/AGENTS.md", "vendor/lib/AGENTS.md"], "# Notes\n")
    settings = {"trueup.toml": '[protocol]\npacks = ["pack.toml"]\n'}
    project.commit(files | settings | {"pack.toml": PACK.format(glob)})
    assert rules(project) == [("protocol/tests", path)]


SOURCE_PACK = '[[rules]]\nid = "quiet"\nsummary = "Quiet."\nforbid = "print"\nfile = "**/*.py"\n'
LISTING = "## Primary\n\n| Name | Path |\n|---|---|\n| project (host) | . |\n\n## Packs\n\n"
WAYS_TO_A_PACK = [
    {"trueup.toml": '[protocol]\npacks = ["pack.toml"]\n', "pack.toml": SOURCE_PACK},
    {"REPOS.md": f"{LISTING}- pack.toml\n", "pack.toml": SOURCE_PACK.encode("utf-16")},
    {"REPOS.md": f"{LISTING}```toml\n{SOURCE_PACK}```\n"},
]


@pytest.mark.parametrize("files", WAYS_TO_A_PACK)
def test_a_pack_that_reads_source_files_hears_of_their_commits(project, files):
    project.commit(files | {"src/a.py": "x = 1\n"})
    project.stage({"src/a.py": "print(1)\n"})
    # The second run takes the pack's files from the cache.
    for shortcuts in (True, True, False):
        found = rules(project, staged=True, shortcuts=shortcuts)
        assert found == [("protocol/quiet", "src/a.py")]


def test_so_does_a_pack_that_only_a_sibling_has(acme):
    acme.host.write({"more.toml": SOURCE_PACK})
    acme.edit(HOST, "## Known issues", "## Packs\n\n- more.toml\n\n## Known issues", REGISTRY)
    acme.under_git(WEB)
    acme[WEB].stage({"a.py": "print(1)\n"})
    assert rules(acme[WEB], staged=True) == [("protocol/quiet", "a.py")]


@pytest.mark.parametrize("files", WAYS_TO_A_PACK)
def test_a_commit_of_a_file_that_no_pack_reads_imports_nothing_heavy(project, files):
    project.commit(files | {"main.go": "package main\n"})
    project.stage({"main.go": "package app\n"})
    code = (
        "import sys; from trueup.cli.main import main; main(['--staged', '--only', 'protocol']);"
        "print(sorted({'pydantic', 'bs4', 'ruamel.yaml'} & sys.modules.keys()))"
    )
    for _ in ("fills the cache", "uses it"):
        output = subprocess.check_output([sys.executable, "-c", code], cwd=project.path, text=True)
    assert output.endswith("no findings\n[]\n")
