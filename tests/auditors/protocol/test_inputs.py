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
