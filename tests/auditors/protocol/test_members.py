"""Hooks and `check`: in a member, with or without its siblings, and in the host."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.auditors.protocol.workspace import DATA, FILE, HOST, REGISTRY, SHOP, WEB, unusual
from tests.support import COMMAND, ROOT, Project, program

STAGED = ("check", "--staged", "--only", "protocol")
PRIMARIES = ["Acme.Billing", DATA, "Acme.Identity", WEB]


def staged(workspace, name):
    workspace[name].stage()
    result = workspace[name].run(*STAGED, "--format", "json")
    found = [(f["repo"], f["rule"].partition("/")[2]) for f in result.json["findings"]]
    return result.status, found, result.json["notes"]


def test_a_member_finds_the_registry_through_a_sibling(acme):
    acme.under_git(SHOP)
    acme.edit(SHOP, '    "Acme.Web: ../Acme.Web",\n', "")
    acme.edit(WEB, "lossy", "short")
    assert staged(acme, SHOP) == (1, [(None, "C3")], [])


def test_a_member_finds_the_registry_through_its_configuration(acme):
    acme.host.write({"docs/list.md": acme.host.read(REGISTRY), REGISTRY: None})
    acme[SHOP].write({"trueup.toml": '[protocol]\nregistry = "../Acme.Core/docs/list.md"\n'})
    acme.under_git(SHOP)
    acme.edit(SHOP, "defined in Acme.Core", "defined in Acme.Base")
    assert staged(acme, SHOP) == (1, [(None, "I1")], [])
    acme.keep_only(SHOP)
    status, found, notes = staged(acme, SHOP)
    assert (status, found) == (0, [])
    assert "The registry `../Acme.Core/docs/list.md` is not there, so it was not used." in notes


def test_alone_it_checks_what_it_can_and_names_the_rest(acme):
    acme.keep_only(WEB)
    acme.under_git(WEB)
    acme.edit(WEB, "lossy", "short")
    acme.cut(WEB, "## Shared", "## Protocol")
    assert staged(acme, WEB) == (
        1,
        [(None, "P7"), (None, "X1")],
        [
            "Acme.Web: C2 could not be checked, as `../Acme.Core` is not checked out here.",
            "Acme.Web: C3, X2 and X3 could not be checked, as no registry was found.",
        ],
    )
    acme[WEB].mend(*STAGED)
    assert staged(acme, WEB)[:2] == (0, [])


def test_alone_its_type_comes_from_its_own_text(acme):
    acme.keep_only(SHOP)
    result = acme[SHOP].run("protocol", "--format", "json")
    assert result.status == 0
    assert result.json["repositories"][SHOP]["type"] == "inherit"
    assert unusual(result.json) == {
        (SHOP, key): "UNCHECKED" for key in ("C2", "C3", "C4", "I1", "X2")
    }


def test_alone_a_commit_cannot_escape_by_removing_what_tells_the_type(acme):
    acme.keep_only(SHOP)
    acme.under_git(SHOP)
    acme.cut(SHOP, "> This", "@repo")
    assert staged(acme, SHOP)[:2] == (1, [(None, "I1")])
    acme.write(SHOP, "")
    assert (None, "I3") in staged(acme, SHOP)[1]
    acme[SHOP].write({FILE: None})
    assert staged(acme, SHOP)[:2] == (1, [(None, "missing")])


def test_an_absent_sibling_is_named_and_is_no_failure(acme):
    acme.keep_only(HOST, SHOP)
    acme.under_git(SHOP)
    acme.edit(SHOP, "The shop front.", "The shop.")
    status, found, notes = staged(acme, SHOP)
    assert (status, found) == (0, [])
    assert "Acme.Shop: C2 could not be checked, as `../Acme.Web` is not checked out here." in notes
    assert any(note.startswith("Not checked out here") and DATA in note for note in notes)


def test_a_commit_of_other_files_hears_nothing_of_absent_siblings(acme):
    acme.keep_only(HOST)
    acme.under_git(HOST)
    acme.host.write({"README.md": "# Core\n", ".github/LLM_PROTOCOL_DECISIONS.md": None})
    assert staged(acme, HOST) == (0, [], [])


def test_old_debt_does_not_block_nor_does_mending_part_of_it(acme):
    acme.cut(SHOP, "- **docs-discovery**", "- **docs-check**")
    acme.under_git(SHOP)
    acme.edit(SHOP, "- **docs-check**", "- **protocol-audit**\n- **docs-check**")
    assert staged(acme, SHOP)[:2] == (0, [])
    acme.edit(SHOP, "- **docs-check**", "- other")
    assert staged(acme, SHOP)[:2] == (1, [(None, "X1")])


def test_the_index_is_audited_and_not_the_disk(acme):
    acme.under_git(WEB)
    original = acme.text(WEB)
    acme.edit(WEB, "lossy", "short")
    acme[WEB].stage()
    acme.write(WEB, original)
    assert acme[WEB].found(*STAGED) == [("P7", "lossy compressions")]


def test_a_checkout_under_another_name_is_recognised(acme):
    acme.under_git(WEB)
    acme[WEB].clone(acme.path / "web-hotfix")
    acme.edit("web-hotfix", "Acme.Core: ../Acme.Core", "Acme.Data: ../Acme.Data")
    assert staged(acme, "web-hotfix")[:2] == (1, [(None, "C3")])


def test_an_unregistered_member_is_told_so_and_not_audited(acme):
    Project(acme.path / "New").write(
        {FILE: acme.text(SHOP).replace(SHOP, "New").replace("5 f", "9 f")}
    )
    status, found, (note,) = staged(acme, "New")
    assert (status, found) == (0, [])
    assert note.startswith(f"Unregistered {FILE} found at")


def test_a_siblings_broken_registry_does_not_stop_a_commit(acme):
    acme.under_git(SHOP)
    acme.edit(HOST, " (host)", "", REGISTRY)
    acme.edit(SHOP, "The shop front.", "The shop.")
    status, _, notes = staged(acme, SHOP)
    assert status == 0
    assert "no repository is the host" in notes[0]


def test_a_commit_that_breaks_the_registry_stops_and_one_that_mends_it_passes(acme):
    acme.edit(HOST, "lossy", "short")
    acme.under_git(HOST)
    acme.edit(HOST, " (host)", "", REGISTRY)
    acme.host.stage()
    assert acme.host.run(*STAGED).status == 2
    acme.host.commit()
    acme.edit(HOST, "Core` | primary", "Core` | primary (host)", REGISTRY)
    assert staged(acme, HOST)[:2] == (0, [])


def test_a_change_to_the_host_lists_who_it_puts_behind_as_advice(acme):
    acme.host.write({"trueup.toml": "fail-on-advice = true\n"})
    acme.under_git(HOST)
    acme.edit(WEB, "Wait for a clear yes", "Wait for a plain yes")
    acme.edit(HOST, "or otherwise).", "or otherwise). Thinking aloud is not a yes.")
    status, found, _ = staged(acme, HOST)
    assert (status, found) == (0, [(name, "behind") for name in PRIMARIES])
    web = acme.host.findings(*STAGED)[-1]
    assert "Rule 5 is behind Acme.Core, since this change" in web["message"]
    acme[WEB].apply(web["patch"])
    assert "a plain yes" in acme.text(WEB)
    assert "Thinking aloud is not a yes." in acme.text(WEB)
    assert (WEB, "behind") not in staged(acme, HOST)[1]


def test_the_host_names_those_it_puts_behind_even_when_they_are_absent(acme):
    acme.keep_only(HOST)
    acme.under_git(HOST)
    acme.edit(HOST, "Never read", "Do not read")
    acme.host.stage()
    result = acme.host.run(*STAGED)
    listed = [line.split()[0] for line in result.out.splitlines() if "Rule 3" in line]
    assert (result.status, sorted(listed)) == (0, PRIMARIES)


def test_a_change_to_the_registry_lists_who_now_fails(acme):
    acme.under_git(HOST)
    acme.edit(SHOP, "5 files", "9 files")
    acme.edit(HOST, "| Acme.Web | Acme.Core |", "| Acme.Web | Acme.Core, Acme.Data |", REGISTRY)
    assert staged(acme, HOST)[:2] == (0, [(WEB, "C3")])


def test_repositories_that_are_folders_of_one_git_repository_are_patched_from_its_root(acme):
    whole = Project(acme.path)
    whole.commit()
    acme.edit(WEB, "lossy compressions", "short")
    whole.stage()
    assert [(f["repo"], f["path"]) for f in whole.findings(*STAGED)] == [(None, f"{WEB}/{FILE}")]
    whole.mend("protocol")
    assert whole.findings("protocol") == []


@pytest.mark.parametrize(
    "files",
    [
        {FILE: "# Tips\n\n1. **Be brief** and\n"},
        {"REPOS.md": "# Related\n\n| Name | URL |\n|-|-|\n| a | https://example.com/a |\n"},
    ],
)
def test_a_repository_without_a_protocol_hears_nothing_and_imports_nothing_heavy(project, files):
    project.stage(files)
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "hook", "--only", "protocol"]
    done = subprocess.run(command, cwd=project.path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    assert not {"pydantic", "re2"} & set(done.stderr.split())


def test_the_hook_stops_a_real_commit(acme, monkeypatch, tmp_path):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    published = (ROOT / ".pre-commit-hooks.yaml").read_text().split("\n\n")
    hook = next(each for each in published if "id: trueup-protocol" in each)
    python = sys.executable.replace(os.sep, "/")
    hook = hook.replace("entry: trueup", f"entry: {python} -m trueup").replace(
        ": python", ": system"
    )
    indented = "".join(f"  {line}\n" for line in hook.splitlines())
    acme[SHOP].write({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n{indented}"})
    acme.under_git(HOST, SHOP)
    shutil.rmtree(acme.path / WEB)
    subprocess.run([program("pre-commit"), "install"], cwd=acme[SHOP].path, check=True)

    def commit():
        command = ["git", "commit", "-qam", "Edit"]
        return subprocess.run(command, cwd=acme[SHOP].path, capture_output=True, text=True)

    acme.edit(SHOP, "## Protocol History", "## History")
    stopped = commit()
    assert stopped.returncode == 1
    assert "[protocol/X2]" in stopped.stderr
    acme[SHOP].apply(stopped.stderr)
    acme.edit(SHOP, "The shop front.", "The shop.")
    passed = commit()
    assert passed.returncode == 0
    assert "`../Acme.Web` is not checked out here" in passed.stderr
