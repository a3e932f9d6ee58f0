"""What gets audited: by flags, in the dialogue, in the hook and in the Action."""

import os
import pty
import subprocess
import sys

import pytest

from tests.auditors.differential.shop import FILES, LOCK_RECORD, LOCKOUT
from tests.support import COMMAND, ROOT, program
from trueup.auditors.differential.command import action_report
from trueup.repo.repository import Repository

NO_OVERLAY = (
    "Bidirectional differential audits attach to the arrow-maintenance overlay. Run /update-lid and"
    " then /arrow-maintenance first to establish the arrow surface this skill extends."
)
EDITS = {
    "src/gatekeeper.py": LOCKOUT.replace(">=", ">"),
    "src/till.py": FILES["src/till.py"].replace("1.2", "1.3"),
}
TOUCHED = ["BILL-001", "AUTH-LOCK-001"]


def audited(report):
    return [entry["id"] for entry in report["audits"]]


@pytest.fixture
def typed(monkeypatch):
    """Put a terminal on standard input, and type these lines and then Ctrl-D."""
    keyboard, terminal = pty.openpty()
    with open(terminal) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        yield lambda *lines: os.write(keyboard, "".join(f"{x}\n" for x in lines).encode() + b"\4")
    os.close(keyboard)


@pytest.mark.parametrize(
    "missing", [["docs/arrows/index.yaml"], ["docs/arrows/login.md", "docs/arrows/billing.md"]]
)
@pytest.mark.parametrize("args", [["AUTH-LOCK-001"], ["--base", "HEAD"], ["--hook"], []])
def test_without_the_overlay_nothing_happens(shop, model, missing, args):
    shop.commit(dict.fromkeys(missing))
    done = shop.run("differential", "--yes", *args)
    assert (done.status, done.out, done.err) == (2, "", f"trueup: error: {NO_OVERLAY}\n")
    assert (model.calls, shop.git("status", "--porcelain")) == ([], "")


@pytest.mark.parametrize(
    ("args", "hint"),
    [
        (["BILL-001", "AUTH-LOCK-01"], "`AUTH-LOCK-001`"),
        (["../../README"], "unknown requirement"),
        (["--segment", "logn"], "did you mean `login`"),
        ([], "name what to audit"),
        (["BILL-001", "--select", "differential/drift"], "unknown rule"),
        (["BILL-001", "--backend", "claude", "--command", "cat"], "--command goes with"),
        (["BILL-001", "--base-url", "localhost:1"], "http://"),
        (["BILL-001", "--max-calls", "-1"], "--max-calls"),
        (["BILL-001", "--timeout", "nan"], "--timeout"),
        (["BILL-001", "--price", "3"], "two prices"),
    ],
)
def test_a_bad_request_is_refused_before_any_call(shop, model, args, hint):
    done = shop.run("differential", "--yes", *args)
    assert (done.status, model.calls, done.err.count("\n")) == (2, [], 1)
    assert hint in done.err


def test_ids_are_audited_once_each_in_the_order_given(shop):
    report = shop.report("differential", "bill-001,AUTH-OUT-001", "BILL-001", "--yes")
    assert audited(report) == ["BILL-001", "AUTH-OUT-001"]


def test_a_segment_takes_in_its_done_requirements_and_its_childrens(shop):
    shop.commit({"docs/arrows/index.yaml": FILES["docs/arrows/index.yaml"] + "    parent: login\n"})
    report = shop.report("differential", "--segment", "login", "--yes")
    assert len(audited(report)) == 5
    assert "BILL-001" in audited(report)
    assert "AUTH-NEXT-001" not in audited(report)


def test_a_nested_project_keeps_its_own_records(project, server):
    project.commit({f"apps/shop/{path}": text for path, text in FILES.items()})
    (entry,) = project.report("differential", "AUTH-LOCK-001", "--yes")["audits"]
    assert entry["record"] == f"apps/shop/{LOCK_RECORD}"


def test_yes_takes_all_that_a_change_touches_and_keeps_their_findings(shop, model):
    shop.write(EDITS)
    model.b = "x" * 6
    report = shop.report("differential", "--base", "HEAD", "--yes")
    assert audited(report) == TOUCHED == [finding["subject"] for finding in report["findings"]]


def test_without_a_terminal_the_offer_is_only_a_note(shop, model):
    shop.write(EDITS)
    report = shop.report("differential", "--base", "HEAD")
    assert (report["audits"], model.calls) == ([], [])
    assert "`BILL-001`, `AUTH-LOCK-001`" in report["notes"][0]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["all", "y"], TOUCHED),
        (["all", "n"], []),
        (["all"], []),
        (["none"], []),
        ([], []),
        (["auth-lock-001, 1", "yes"], TOUCHED[::-1]),
        (["3", "NOPE-1", "2", "y"], ["AUTH-LOCK-001"]),
        (["skip-arrow"], []),
        (["skip-arrow login", "y"], ["BILL-001"]),
    ],
)
def test_the_touched_requirements_are_offered_once(shop, model, typed, lines, expected):
    shop.write(EDITS)
    typed(*lines)
    done = shop.run("differential", "--base", "HEAD", "--format", "json")
    assert (done.status, audited(done.json), len(model.calls)) == (0, expected, 12 * len(expected))
    assert done.err.count("The change touches") == 1


def test_the_dialogue_leads_from_plain_words_to_an_audit(shop, model, typed):
    typed("rockets", "payments", "no", "the signing in flow", "", "1-2", "one", "2", "y")
    done = shop.run("differential", "--format", "json")
    assert [(e["id"], e["runs"]) for e in done.json["audits"]] == [
        ("AUTH-LOCK-001", 2),
        ("AUTH-OUT-001", 2),
    ]
    assert "No arrow sounds like that" in done.err
    assert "That sounds like:\n   1. billing (1 done)\nIs that right?" in done.err
    assert done.err.index("16 calls") < done.err.index("Go ahead?")


def test_the_dialogue_never_picks_by_itself(shop, model, typed):
    typed("2", "yes", "")
    assert (shop.report("differential")["audits"], model.calls) == ([], [])


def test_a_terminal_shows_a_progress_bar(shop, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    command = [*COMMAND, "differential", "BILL-001", "--yes"]
    subprocess.run(command, cwd=shop.path, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    shown = b""
    while b"Spent" not in shown:
        shown += os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert b"12/12" in shown


def test_the_manual_hook_prints_records_and_writes_none(shop, model):
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text()
    hook = hooks[hooks.index("- id: trueup-differential") :].split("\n\n")[0]
    hook = hook.replace("entry: trueup", f"entry: {' '.join(COMMAND)}")
    hook = hook.replace("language: python", "language: system").replace("\n", "\n  ")
    shop.commit({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n  {hook}\n"})
    shop.stage(EDITS)
    model.b = "x" * 6
    command = [program("pre-commit"), "run", "--hook-stage", "manual"]
    done = subprocess.run(command, cwd=shop.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("**Classification**: B-ONLY-DRIFT") == 2
    assert "?" not in shop.git("status", "--porcelain")


def test_with_nothing_staged_the_hook_takes_what_is_uncommitted(shop):
    assert shop.report("differential", "--hook")["audits"] == []
    shop.write(EDITS)
    assert audited(shop.report("differential", "--hook")) == TOUCHED


def in_action(shop, max_calls=100):
    repo = Repository.open(str(shop.path))
    try:
        target = repo.between(repo.commit("HEAD~"), repo.commit("HEAD"))
        return action_report(
            target, backend="anthropic", model="", base_url=None, max_calls=max_calls
        )
    finally:
        repo.close()


def test_the_action_audits_the_touched_requirements_within_its_cap(shop, model):
    shop.commit(EDITS | {"trueup.toml": "fail-on-judgment = true\n"})
    model.a, model.b, model.kind = "xxx", "xxx", "pure-documentation"
    report = in_action(shop, max_calls=20)
    assert [entry["state"] for entry in report.data["audits"]] == ["classified", "capped"]
    assert [(f.subject, f.fails, bool(f.fix.caveat)) for f in report.findings] == [
        ("BILL-001", False, True)
    ]
    assert (len(model.calls), shop.git("status", "--porcelain")) == (13, "")
    assert report.sections[0].in_review


@pytest.mark.parametrize(
    ("files", "key", "note"),
    [
        ({}, "", "set ANTHROPIC_API_KEY"),
        ({}, "a-wrong-key", "refused the key"),
        ({"docs/arrows/index.yaml": None}, None, NO_OVERLAY),
        ({"CLAUDE.md": "## LID Experimental\nambient: false\n"}, None, "`ambient: false`"),
    ],
)
def test_the_action_notes_what_stands_in_its_way(shop, model, monkeypatch, files, key, note):
    if key is not None:
        monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    shop.commit(EDITS | files)
    report = in_action(shop)
    assert (report.findings, model.calls) == ((), [])
    assert note in report.notes[0]
