"""Each check on templates in varied words, and the patches for the failing ones."""

import tomllib
from pathlib import Path

import pytest

from tests.auditors.roles.teams import assert_patches_hold, config_of, of_rule, toml_team

# For each check, templates for `worker` with the cell that they earn.
TABLE = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted((Path(__file__).parent / "templates").glob("*.toml"))
}


@pytest.mark.parametrize("cell", ["PASS", "FAIL"])
@pytest.mark.parametrize("check", ["pong", "routing", "completion", "fallback", "cross_edge"])
def test_each_template_earns_its_cell_and_can_be_patched(folder, check, cell):
    texts = TABLE[check][cell]
    for number, text in enumerate(texts):
        team = toml_team({"worker": text + "\n"})
        folder.write({f"{number:03}/{path}": content for path, content in team.items()})
    configs = folder.report("roles", "--era", "pong")["configs"]
    cells = (config["nodes"]["worker"][check] for config in configs)
    assert [text for text, got in zip(texts, cells, strict=True) if got != cell] == []
    assert_patches_hold(folder)


@pytest.mark.parametrize(
    ("text", "is_judgment"),
    [
        ("Send it to boss.", False),
        ("Send it to reviewer.", False),
        ("Run send --to ghost, and tell lead.", False),
        ("Send it to ghost.", True),
        ("If lead is away, notify security instead.", False),
        ("Tell lead. guardian forwards it to boss.", True),
        ("Tell lead. Route: guardian -> boss", True),
        ("Work alone.", True),
    ],
)
def test_only_a_plain_order_is_no_judgment(folder, text, is_judgment):
    folder.write(toml_team({"worker": text}))
    (finding,) = of_rule(folder.findings("roles"), "cross-edge")
    assert (finding["subject"], finding["judgment"]) == ("worker", is_judgment)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("If lead is absent, save the report to a file.", "PASS"),
        ("If lead is absent, hold the report and retry every minute.", "PASS"),
        ("If lead is offline, tell the user.", "PASS"),
        ("While lead is away, continue with the next task.", "PASS"),
        ("If lead is away, tidy the changelog.", "PASS"),
        ("While lead is offline, drafts are kept on disk.", "PASS"),
        ("if_lead_offline: save the patch", "PASS"),
        ("If lead is away, sit tight.", "FAIL"),
        ("If lead is absent, keep waiting.", "FAIL"),
        ("If lead is absent, hold your work and send when lead reappears.", "FAIL"),
        ("If lead is absent, send BLOCKED to lead.", "FAIL"),
        ("Save your work often.", "FAIL"),
    ],
)
def test_a_node_with_one_neighbour_needs_only_a_plan(folder, text, cell):
    folder.write(toml_team({"worker-alt": text}))
    assert config_of(folder)["nodes"]["worker-alt"]["fallback"] == cell
    severities = [f["severity"] for f in of_rule(folder.findings("roles"), "fallback")]
    assert severities == ["minor"] * (cell == "FAIL")


@pytest.mark.parametrize(
    ("waiter", "sender", "is_found"),
    [
        ("Wait for APPROVED from critic.", "Reply LGTM to worker.", True),
        ("Obtain critic's APPROVED before you merge.", "Reply LGTM to worker.", True),
        ("Do not merge until critic sends APPROVED.", "Never say APPROVED.", True),
        ("Await SHIPPED.", "Reply DONE to worker.", True),
        ("On APPROVED from critic, merge.", "Wait for APPROVED from guardian.", True),
        ("Wait for APPROVED from critic.", "End with APPROVED or REJECTED.", False),
        ("Wait for APPROVED or REJECTED from critic.", "Reply APPROVED.", False),
        ("Wait for DONE.", "Reply LGTM.", False),
        ("Wait for APPROVED from the user.", "Reply LGTM.", False),
        ("Don't wait for APPROVED from critic.", "Reply LGTM.", False),
    ],
)
def test_a_signal_that_nobody_sends(folder, waiter, sender, is_found):
    folder.write(toml_team({"worker": waiter, "critic": sender}))
    found = [
        f for f in of_rule(folder.findings("roles"), "unsent-signal") if f["subject"] == "worker"
    ]
    assert [(f["judgment"], f["fails"]) for f in found] == [(True, False)] * is_found
    assert_patches_hold(folder)


@pytest.mark.parametrize("waiter", ["Wait for APPROVED from critic.", "Await SHIPPED."])
def test_a_new_template_sends_what_a_neighbour_waits_for(folder, waiter):
    folder.write(toml_team({"worker": waiter, "critic": ""}))
    assert_patches_hold(folder)


@pytest.mark.parametrize(("start", "cell"), [("", "PASS"), ("lead -> ", "FAIL")])
def test_arrows_that_start_at_the_reader_are_hops(folder, start, cell):
    folder.write(toml_team({"lead": f"Tell desk.\n\n{start}worker-alt -> critic -> boss"}))
    assert config_of(folder)["nodes"]["lead"]["cross_edge"] == cell


def test_names_in_another_script(folder):
    main = '[postman]\nedges = ["司令 -- 作業者", "司令 -- 監査"]\n'
    nodes = '["司令"]\n["監査"]\n["作業者"]\ntemplate = "結果を監査に送る。"\n'
    folder.write({"postman.toml": main + nodes})
    cells = config_of(folder)["nodes"]["作業者"]
    assert (cells["routing"], cells["cross_edge"]) == ("PASS", "FAIL")


def test_a_word_for_a_family_of_nodes_needs_one_member_near(folder):
    edges = [("lead", "tester-1"), ("lead", "coder")]
    folder.write(toml_team(dict.fromkeys(["lead", "coder"], "Send it to the testers."), edges))
    nodes = config_of(folder)["nodes"]
    assert (nodes["lead"]["routing"], nodes["lead"]["cross_edge"]) == ("PASS", "PASS")
    assert (nodes["coder"]["routing"], nodes["coder"]["cross_edge"]) == ("FAIL", "FAIL")
