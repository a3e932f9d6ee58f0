"""What `trueup protocol` prints."""

import re

import pytest

from tests.auditors.protocol.workspace import FILE, HOST, IDS, REGISTRY, SHOP, WEB, failing, unusual
from tests.support import trueup

CLOSING = "All checks complete. 3 failures detected (1 known, 2 new)."


@pytest.fixture
def broken(acme):
    acme.edit(HOST, "None.", "- Acme.Shop: C4", REGISTRY)
    acme.edit(SHOP, "5 files", "4 files")
    acme.edit(SHOP, "in Acme.Core.", "in Acme.Base.")
    acme.edit(WEB, "N files (+K this turn", "some files (")
    return acme


def test_the_terminals_table_fits_80_columns_and_has_every_cell(broken):
    broken.edit(HOST, "| Acme.Docs |", "| A.Very.Long.Name.For.The.Public.Manual |", REGISTRY)
    table = broken.run().out.partition("\n\n* a known issue")[0].splitlines()[2:]
    assert max(map(len, table)) <= 80
    heads = [line.split()[2:] for line in table if line.startswith("Primary files")]
    rows = [line.split()[1:] for line in table if line.startswith(SHOP)]
    shown = {
        key: cell for pair in zip(heads, rows, strict=True) for key, cell in zip(*pair, strict=True)
    }
    assert shown == broken.report()["matrix"][SHOP] | {"C4": "FAIL*"}
    groups = [line.split()[0] for line in table if " files " in line]
    assert groups == ["Primary", "Inherit"] * 2


def test_each_failure_has_its_evidence_and_its_old_and_new_text(broken):
    new, known = broken.run().out.split("\nKnown issues\n")
    assert "Acme.Web (primary): P3 FAIL\n" in new
    assert "Rule 1 lacks `N files (+K this turn`" in new
    assert re.search(r"\n  -.*some files \(.*\n  \+.*N files \(\+K this turn", new)
    assert "Acme.Shop (inherit): C4 FAIL (known)" in known
    assert CLOSING in known
    assert "`--select C4,P3,I1 --format patch`" in known
    assert known.endswith("No files have been modified.\n")


def test_markdown_has_one_row_a_file_under_all_twenty_columns(broken):
    text = broken.run("--format", "markdown").out
    assert text.count(f"| Repository | {' | '.join(IDS)} |") == 2
    assert "| Acme.Shop | PASS | PASS | PASS | FAIL (known) | N/A |" in text
    assert CLOSING in text.splitlines()[-1]


def test_no_file_is_modified(broken):
    def contents():
        return {path: path.read_bytes() for path in broken.path.rglob("*") if path.is_file()}

    before = contents()
    assert broken.run("--format", "patch").status == 1
    assert contents() == before


def test_selected_patches_come_per_repository_and_apply_there(broken, tmp_path):
    result = broken.run("--select", "P3,I1", "--format", "patch", "--patch-dir", tmp_path / "out")
    assert re.findall("# Apply in the root of (.*)", result.out) == [SHOP, WEB]
    for name in (SHOP, WEB):
        broken[name].git("apply", tmp_path / "out" / f"{name}.patch")
    assert broken.unusual() == {(SHOP, "C4"): "FAIL (known)"}


def test_a_files_text_cannot_steer_the_terminal(acme):
    acme.edit(WEB, "STRICT NO-RE-READ POLICY (ANTI-LOOP)", "\x1b[2Jgone")
    text = acme.run().out
    assert "gone" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("args", "error"),
    [
        ((), "--discover DIR"),
        (("--registry", "nope.md"), "nope.md: no such file"),
        (("--workspace", "nope"), "--workspace: nope is not a folder"),
        (("--discover", "."), "has an instruction file"),
    ],
)
def test_with_nothing_to_audit_it_says_what_to_do(project, args, error):
    result = project.run("protocol", *args)
    assert result.status == 2
    assert error in result.err


def test_discovery_gives_a_registry_that_audits_the_core_protocol(acme, project):
    expected = acme.report()["matrix"]
    acme.host.write({REGISTRY: None})
    project.write({"found.md": trueup("protocol", "--discover", acme.path).out})
    matrix = project.report("protocol", "--registry", "found.md")["matrix"]
    assert {name: {key: row[key] for key in IDS} for name, row in matrix.items()} == expected
    acme.edit(SHOP, '"Acme.Web: ../Acme.Web",', "")
    assert unusual(project.report("protocol", "--registry", "found.md")) == failing(SHOP, "C3")


def test_discovery_gives_a_starting_pack_for_any_fleet(fleet):
    fleet.host.write({"REPOS.toml": None, "pack.toml": None})
    fleet["tools/old"].write({FILE: "Be brief.\n"})
    fleet.edit("api", "## Releasing", '## "Releasing" | 🚀')
    assert fleet.run("--discover", "..", "--output", fleet.host.path / "REPOS.md").status == 0
    text = fleet.host.read("REPOS.md")
    assert "| site | `../site` |" in text
    assert f"- `old` has {FILE}" in text
    assert list(fleet.report()["matrix"]["site"]) == [
        "testing",
        "security",
        "reviews",
        "secrets",
    ]
    assert fleet.run().status == 0
    fleet.cut("site", "## Testing", "## Security")
    assert fleet.only_finding()["rule"] == "protocol/testing"
