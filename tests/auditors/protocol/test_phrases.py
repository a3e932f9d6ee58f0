"""Where a phrase counts, and what the registry's known issues leave unread."""

import pytest

from tests.auditors.protocol.workspace import HOST, REGISTRY

PACK = '[[rules]]\nid = "tests"\nsummary = "Tests."\nitem = {}\n{} = "make test"\n'


def fails(project, text, item=1, kind="require"):
    settings = '[protocol]\npacks = ["pack.toml"]\n'
    pack = PACK.format(item, kind)
    project.write(
        {"trueup.toml": settings, "pack.toml": pack, "AGENTS.md": f"## Rules\n\n{text}\n"}
    )
    return project.run("protocol").status == 1


@pytest.mark.parametrize(
    ("text", "item", "counts"),
    [
        ("1. Test.\n\n### How\n\nRun make test.\n\n2. Ship.", 1, True),
        ("1. Test.\n\n   #### How\n   Run make test.\n2. Ship.", 1, True),
        ("1. Test.\n\n### How\n\nWell.\n\n2. Ship.\n\n### When\n\nAfter make test.", 2, True),
        ("1. Test.\n\n2. Ship.\n\n### When\n\nAfter make test.", 1, False),
        ("1. Test.\n\n## Tools\n\nRun make test.\n\n2. Ship.", 1, False),
        ("### Ours\n\n1. Test.\n\n### Tools\n\nRun make test.", 1, False),
        ("1. Test. <!-- make test -->", 1, False),
        ("1. Test.\n   <!--\n   Once:\n\n   make test\n   -->\n2. Ship.", 1, False),
        ("1. <!-- old --> Run make test. <!-- new -->", 1, True),
        ("1. Open with `<!--`, run make test, and close with `-->`.", 1, True),
        ("1. Test:\n   ```\n   <!-- make test -->\n   ```", 1, True),
    ],
)
def test_a_phrase_counts_under_a_subheading_and_not_in_a_comment(project, text, item, counts):
    assert fails(project, text, item) != counts
    assert fails(project, text, item, "forbid") == counts


def test_a_pack_can_still_ask_for_a_comment(project):
    pack = '[[rules]]\nid = "mark"\nsummary = "Marked."\nrequire = "<!-- managed -->"\n'
    project.write({"pack.toml": pack, "AGENTS.md": "Be brief. <!-- managed -->\n"})
    assert project.findings("protocol", "--pack", "pack.toml") == []


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Acme.Web is expected to fail P7 for now.", "was not read as a known issue"),
        ("- Acme.Shop: C2\n\nP7 fails everywhere.", "was not read as a known issue"),
        ("```\nAcme.Web: P7\n```", "was not read as a known issue"),
        ("- the shop is broken", "names no repository and no invariant"),
        ("List here what is accepted.\n\nNone for Acme.Web.", None),
    ],
)
def test_a_known_issue_that_cannot_be_read_gets_a_note(acme, text, note):
    acme.edit(HOST, "None.", text, REGISTRY)
    notes = [each for each in acme.report()["notes"] if each.startswith(REGISTRY)]
    assert [note in each for each in notes] == [True] * bool(note)
