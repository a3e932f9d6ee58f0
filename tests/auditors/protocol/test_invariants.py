"""Each invariant: break it, see just its cells change, apply the patch, and see them pass."""

import pytest

from tests.auditors.protocol.workspace import (
    DATA,
    FILE,
    HOST,
    IDS,
    PRIMARY_IDS,
    REGISTRY,
    SHOP,
    WEB,
    failing,
    unusual,
)

LOG = "`../Acme.Core/.github/LLM_PROTOCOL_DECISIONS.md`"
SKILL = "../Acme.Core/.github/skills/docs-check/SKILL.md"
OLD_PREFIX = "comma-separated list of .md files currently in your context"
BROAD = "any file (code, documentation, configuration, memory, or otherwise)"
# The cells that change, the repository, the edit, and whether the patch restores the very text.
EDITS = [
    ("C1", WEB, '  name = "Acme.Web"\n', "", False),
    ("C1", HOST, "  layer = 0\n", "", False),
    ("C1 C3", WEB, "own-dep-repos =", "dependencies =", False),
    ("C2", SHOP, "Acme.Web: ../Acme.Web", "Acme.Web: ../../Web", True),
    ("C2", SHOP, "Acme.Web: ../Acme.Web", "Acme.Web", True),
    ("C3", SHOP, '    "Acme.Web: ../Acme.Web",\n', "", True),
    ("C3", WEB, '../Acme.Core",\n', '../Acme.Core",\n    "Acme.Data: ../Acme.Data",\n', True),
    ("C3", HOST, "= []", '= ["Acme.Web: ../Acme.Web"]', True),
    ("C2 C3", WEB, "Acme.Core: ../Acme.Core", "Old.Core: ../Old.Core", True),
    ("C4", WEB, f"- `{SKILL}`\n", "", True),
    ("C4", HOST, "- `.github/skills/protocol-audit/SKILL.md`\n", "", True),
    ("C4", WEB, "## Session Setup", "## Session Start", True),
    ("C4", WEB, "counts 4 files", "counts 5 files", True),
    ("C4", SHOP, "counts 5 files", "counts 4 files", True),
    (
        "C4",
        SHOP,
        "`../Acme.Core/.github/copilot-instructions.md`",
        "this copilot-instructions.md",
        False,
    ),
    ("C4", WEB, "`[LOADED_DOCS]` line then counts 4 files", "reply lists 3 files", False),
    ("C4", SHOP, "line then counts 5 files", "count: **4**", False),
    ("C4", SHOP, "]` line then counts 5 files", ": 4 files (+4 this turn)]`", False),
    ("P1", WEB, "7. **Test", "9. **Test", True),
    ("P1", WEB, "7. **Test", "6. **Test", True),
    ("P1 P9", WEB, "5. **EXPLICIT", "6. **EXPLICIT", True),
    ("P3", WEB, "N files (+K this turn: names)", OLD_PREFIX, True),
    ("P3", HOST, "N files (+K this turn: names)", OLD_PREFIX, True),
    ("P3", WEB, "names)]`.", f"names)]`. It was a {OLD_PREFIX}.", False),
    ("P4", WEB, "CROSS-REPO HARD-GATE", "OTHER REPOSITORIES", True),
    ("P4", HOST, "CROSS-REPO HARD-GATE", "OTHER REPOSITORIES", False),
    ("P5", WEB, "PER-QUESTION DOC-FIRST", "per-question doc-first", True),
    ("P6", WEB, "STRICT NO-RE-READ POLICY (ANTI-LOOP)", "READ ONCE", True),
    ("P6", HOST, "STRICT NO-RE-READ POLICY (ANTI-LOOP)", "READ ONCE", False),
    ("P7", WEB, "lossy compressions", "short", True),
    ("P8", WEB, "Auto-detection triggers", "Signs", True),
    ("P8", WEB, "LOADED_DOCS: NONE", "LOADED_DOCS: 0", True),
    ("P9", WEB, BROAD, "code", True),
    ("P9", HOST, f"delete\n   {BROAD}", "delete code/files without approval", False),
    ("P10", WEB, "maintain rule 3", "maintain rule 18", True),
    ("P10", HOST, "maintain rule 3", "maintain rule 21", True),
    ("P10", WEB, "maintain rule 3", "maintain rule 30", True),
    ("P10", WEB, "caught the fault.", "caught the fault. See rule 15.", False),
    ("I1", SHOP, "defined in Acme.Core", "defined in Acme.Base", True),
    ("I1", SHOP, "defined in Acme.Core", "defined in Acme.Core.Extras", True),
    ("I1", SHOP, "follows the AI Agent Core Protocol defined in Acme.Core", "has rules", False),
    (
        "I2",
        SHOP,
        "## Session",
        "1. **MANDATORY OUTPUT PREFIX:** List.\n   All.\n\n## Session",
        True,
    ),
    ("I3 X2", SHOP, LOG, "the log", False),
    ("X1", SHOP, "- **protocol-audit** compares the instruction files.\n", "", False),
    ("X1", WEB, "- **docs-check** looks", "\nThe docs-check skill looks", False),
    ("X2", WEB, LOG, "`.github/LLM_PROTOCOL_DECISIONS.md`", True),
    ("X2", SHOP, LOG, "`../Acme.Web/.github/LLM_PROTOCOL_DECISIONS.md`", True),
    ("X2", SHOP, LOG, "`../Acme.Core/docs/LLM_PROTOCOL_DECISIONS.md`", True),
    ("X3", WEB, "the `docs-check`", "the docs-check", True),
    ("X3", WEB, f"is in `{SKILL}`", f"is in `{SKILL.replace('Core', 'Base')}`", True),
    ("X3", HOST, " It is in `.github/skills/docs-check/SKILL.md`.", "", False),
    ("X3", WEB, "Keep all .md documentation in sync", "Keep all documents in sync", True),
]
# The same for text that is cut out, from one phrase up to another.
CUTS = [
    ("C1 C2 C3", SHOP, "@repo", "## Session", False),
    ("C4", WEB, "## Session Setup", "## Shared", False),
    ("C4", SHOP, "## Session Setup", "## Shared", False),
    ("C4", HOST, "## Session Setup", None, False),
    ("P4", WEB, "   - **CROSS", "   - **PER", True),
    ("P4 P5", WEB, "   - **CROSS", "\n3. ", False),
    ("P1 P3", WEB, "1. **", "2. **", True),
    ("P1 P6 P7", WEB, "3. **", "4. **", True),
    ("P1 P8 P10", HOST, "4. **", "5. **", False),
    ("P2 P9 X3", WEB, "5. **", "## Session", False),
    (" ".join([*PRIMARY_IDS, "X3"]), DATA, "1. **", "## Session", False),
    (" ".join([*PRIMARY_IDS, "X3"]), HOST, "## 🛑", "## Session", False),
    ("P1 X3", WEB, "6. **", "7. **", False),
    ("X1", WEB, "## Shared", "## Protocol", False),
    ("X2", WEB, "\n## Protocol History", None, False),
    ("I3 X2", SHOP, "\n## Protocol History", None, False),
    ("I3 X1 X2", SHOP, "\n## Shared", None, False),
]


def test_the_example_workspace_passes_by_the_applicability_matrix(acme):
    result = acme.run("--format", "json")
    report = result.json
    assert (result.status, report["findings"], report["notes"]) == (0, [], [])
    assert len(report["matrix"]) == 8
    assert all(list(row) == IDS for row in report["matrix"].values())
    skipped = {
        name: [key for key, cell in row.items() if cell != "PASS"]
        for name, row in report["matrix"].items()
    }
    assert skipped[HOST] == ["I1", "I2", "I3", "X1", "X2"]
    assert skipped[WEB] == ["I1", "I2", "I3"]
    assert skipped[SHOP] == [*PRIMARY_IDS, "X3"]
    assert unusual(report) == {}


def test_the_cases_break_every_invariant():
    assert {key for case in (*EDITS, *CUTS) for key in case[0].split()} == set(IDS)


def check_round_trip(acme, ids, name, original):
    broken = acme.text(name)
    result = acme.run("--format", "json")
    findings = result.json["findings"]
    assert result.status == 1
    assert unusual(result.json) == failing(name, *ids)
    assert sorted(f["rule"] for f in findings) == sorted(f"protocol/{key}" for key in ids)
    for finding in findings:
        acme[name].apply(finding["patch"])
        left = {key for _, key in acme.unusual("--repo", name)}
        assert left <= set(ids) - {finding["rule"].partition("/")[2]}
        acme.write(name, broken)
    acme.mend(name)
    assert acme.report()["findings"] == []
    assert original is None or acme.text(name) == original


@pytest.mark.parametrize(("ids", "name", "old", "new", "is_exact"), EDITS)
def test_an_edit_fails_its_cells_and_the_patch_mends_them(acme, ids, name, old, new, is_exact):
    original = acme.text(name)
    acme.edit(name, old, new)
    check_round_trip(acme, ids.split(), name, original if is_exact else None)


@pytest.mark.parametrize(("ids", "name", "start", "end", "is_exact"), CUTS)
def test_a_cut_fails_its_cells_and_the_patch_mends_them(acme, ids, name, start, end, is_exact):
    original = acme.text(name)
    acme.cut(name, start, end)
    check_round_trip(acme, ids.split(), name, original if is_exact else None)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (WEB, "lossy compressions", "lossy\n   compressions"),
        (WEB, "lossy compressions", "**lossy** compressions"),
        (SHOP, "Protocol defined in Acme.Core", "Protocol\n> defined in **Acme.Core**"),
        (SHOP, "defined in Acme.Core", "defined in [Acme.Core](../../Acme.Core/README.md)"),
        (SHOP, "defined in Acme.Core", "defined in `Acme.Core/.github/copilot-instructions.md`"),
        (WEB, "caught the fault.", "caught the fault, as rule 150 and rule 2 say."),
        (WEB, "## Session Setup", "```\n9. **Not a rule**\n```\n\n## Session Setup"),
        (WEB, "## Session Setup", "<!--\n9. **Not a rule**\n-->\n\n## Session Setup (required)"),
        (WEB, "   - **PER", "\n- **PER"),
        (WEB, "## Shared Agent Skills", "Shared Agent Skills\n---"),
        (WEB, "\nThe first `[LOADED_DOCS]` line then counts 4 files.\n", ""),
        (WEB, "line then counts 4 files", "prefix, per Rule #1, has this file and 3 skills"),
        (SHOP, "line then counts 5 files", "counts: 4 for primary, 5 for inherit"),
        (
            WEB,
            "The first `[LOADED_DOCS]` line then counts 4 files",
            "Read 3 files before LOADED_DOCS",
        ),
        (WEB, "/.github/", "\\.github\\"),
        (WEB, LOG, "`.github/LLM_PROTOCOL_DECISIONS.md` in Acme.Core"),
        (
            WEB,
            LOG,
            "https://example.com/acme/Acme.Core/blob/main/.github/LLM_PROTOCOL_DECISIONS.md",
        ),
        (WEB, f"is in `{SKILL}`", "is in `.github/skills/docs-check/SKILL.md`"),
        (SHOP, "`../Acme.Core/.github/copilot", "the canonical `copilot"),
        (SHOP, "The shop front.", "The `@repo { ... }` block follows the AI AGENT CORE PROTOCOL."),
        (SHOP, " = ", ": "),
        (SHOP, ": ../Acme", ": ..\\Acme"),
        (SHOP, ": ../Acme", ": ..\\\\Acme"),
        (SHOP, '"Acme.Web: ../Acme.Web",', "'Acme.Web: ../Acme.Web/' # pages, too }"),
        (SHOP, '"Acme.Web: ../Acme.Web",', "Acme.Web: ../Acme.Web"),
        (WEB, "\n", "\r\n"),
    ],
)
def test_other_ways_to_say_the_same_pass(acme, name, old, new):
    acme.edit(name, old, new)
    assert acme.report("--repo", name)["findings"] == []


@pytest.mark.parametrize(
    "block",
    [
        '@repo { name: "W", type: "t", layer: 1, own-dep-repos: ["Acme.Core: ../Acme.Core"] }',
        '@repo { name = W type = t layer = 1 own-dep-repos = ["Acme.Core: ../Acme.Core"] }',
        '```\n@repo\n{\nname = "W"\ntype = "t"\nlayer = 1\n'
        'own-dep-repos = [\n"Acme.Core: ../Acme.Core"]}\n```',
    ],
)
def test_a_block_in_any_layout_is_read_and_patched(acme, block):
    acme.edit(WEB, acme.text(WEB).split("\n\n")[2], block)
    assert acme.unusual() == {}
    acme.edit(WEB, "layer", "level")
    acme.edit(HOST, "| Acme.Web | Acme.Core |", "| Acme.Web | Acme.Data |", REGISTRY)
    assert acme.unusual() == failing(WEB, "C1", "C3")
    acme.mend(WEB)
    assert acme.unusual() == {}


def test_a_phrase_counts_only_in_its_own_rule(acme):
    moved = acme.cut(WEB, "   - **CROSS", "   - **PER")
    acme.edit(WEB, "lossy compressions.\n", f"lossy compressions.\n{moved}")
    assert acme.unusual() == failing(WEB, "P4")
    acme.mend(WEB)
    assert acme.unusual() == {}


def test_prose_after_the_last_rule_is_not_part_of_it(acme):
    acme.edit(WEB, f"delete\n   {BROAD}.", f"delete code.\n\nWe once said {BROAD}.")
    assert acme.unusual() == failing(WEB, "P9")


def test_a_patch_takes_the_hosts_words_and_keeps_local_ones(acme):
    acme.edit(HOST, "Summaries don't count as context, since they", "Digests and recaps")
    acme.edit(WEB, "Summaries don't count as context, since they are lossy compressions.", "Ours.")
    acme.mend(WEB)
    assert "Digests and recaps are lossy compressions." in acme.text(WEB)
    assert "Ours." in acme.text(WEB)


def test_a_value_that_cannot_be_known_is_left_to_decide(acme):
    acme.edit(WEB, "  layer = 1\n", "")
    assert acme.only_finding()["caveat"] == "Fill in `layer`."


def test_a_dependency_that_is_nowhere_has_no_patch_and_says_what_to_decide(acme):
    acme.edit(HOST, "| Acme.Web | Acme.Core |", "| Acme.Web | Acme.Core, Vendor |", REGISTRY)
    acme.edit(WEB, '../Acme.Core",', '../Acme.Core", "Vendor: ../Vendor"')
    finding = acme.only_finding()
    assert (finding["rule"], finding["patch"]) == ("protocol/C2", None)
    assert "decide where `Vendor` is checked out" in finding["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_patch_keeps_the_encoding_and_the_line_ends(acme, encoding):
    original = acme.text(WEB).replace("\n", "\r\n")
    acme.write(WEB, original.replace("lossy compressions", "short").encode(encoding))
    acme.mend(WEB)
    assert (acme.path / WEB / FILE).read_bytes() == original.encode(encoding)
