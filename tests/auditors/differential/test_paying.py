"""Consent, the cap, the number of runs, and paying only once."""

import os
from pathlib import Path

import pytest

from tests.auditors.differential.doubles import Fault
from tests.auditors.differential.shop import LOCK_RECORD, LOCKOUT

SETTING = "## LID Experimental\nbidirectional-differential:\n  default-runs: {}\n"


def test_without_a_terminal_it_shows_the_cost_and_stops(shop, model):
    done = shop.run("differential", "AUTH-LOCK-001", "AUTH-NEG-001", "--price", "10,100")
    assert (done.status, model.calls, shop.git("status", "--porcelain")) == (2, [], "")
    for part in ("12 calls", "tokens in and 6,000 out", "estimated cost $0.6", "pass --yes"):
        assert part in done.err


def test_runs_come_from_the_flag_then_from_claude_md(shop, audit, model):
    shop.commit({"CLAUDE.md": SETTING.format(5)})
    assert (audit()["runs"], len(model.of("A"))) == (5, 5)
    assert (audit("--runs=2", "--fresh")["runs"], len(model.of("A"))) == (2, 7)


@pytest.mark.parametrize("value", ["many", "1", "5000"])
def test_an_unusable_number_of_runs_is_refused(shop, model, value):
    shop.commit({"CLAUDE.md": SETTING.format(value)})
    for flags, source in (((), "default-runs"), (("--runs", value), "--runs")):
        done = shop.run("differential", "AUTH-LOCK-001", "--yes", *flags)
        assert (done.status, model.calls) == (2, [])
        assert source in done.err


def test_calls_run_side_by_side_within_the_bound(shop, server):
    server.delay = 0.1
    shop.report("differential", "--segment", "login", "--yes", "--jobs", "4")
    assert server.busiest == 4


def test_the_cap_starts_no_audit_that_it_cannot_finish(shop, model):
    report = shop.report("differential", "AUTH-LOCK-001", "BILL-001", "--yes", "--max-calls", "23")
    assert [entry["state"] for entry in report["audits"]] == ["classified", "capped"]
    assert len(model.calls) == 12
    assert "--max-calls" in report["notes"][0]


@pytest.mark.parametrize("cap", [12, 17, 22])
def test_a_rerun_that_meets_the_cap_gives_no_verdict(audit, model, cap):
    model.b = "mmx"
    entry = audit("--max-calls", cap)
    assert (entry["state"], entry["classification"], len(model.calls)) == ("capped", None, cap)


def test_a_second_audit_is_free_and_the_same(shop, model):
    model.b = "mxx" + "xxxxx"
    first = shop.run("differential", "AUTH-LOCK-001", "--yes", "--format", "json")
    paid = len(model.calls)
    second = shop.run(
        "differential", "AUTH-LOCK-001", "--yes", "--format", "json", "--max-calls", "0"
    )
    assert (second.out, len(model.calls)) == (first.out, paid)
    assert "Spent nothing: every answer was in the cache." in second.err


def test_only_what_changed_is_asked_again(shop, audit, model):
    audit()
    shop.write({"src/gatekeeper.py": LOCKOUT.replace(">=", ">")})
    audit()
    assert (len(model.of("A")), len(model.of("B"))) == (3, 6)
    for flags in (["--fresh"], ["--model", "another"], ["--backend", "anthropic"]):
        before = len(model.calls)
        audit(*flags)
        assert len(model.calls) == before + 12


def test_a_failed_audit_keeps_the_good_record_and_resumes(shop, audit, model):
    audit()
    good = shop.read(LOCK_RECORD)
    shop.write({"src/gatekeeper.py": LOCKOUT.replace(">=", ">")})
    model.faults["compare"] = Fault(text="what?")
    assert shop.run("differential", "AUTH-LOCK-001", "--yes").status == 2
    assert shop.read(LOCK_RECORD) == good
    model.faults, model.calls = {}, []
    audit()
    assert {call.kind for call in model.calls} == {"compare"}


def test_two_usable_runs_are_enough_and_one_is_not(shop, audit, model):
    model.a = "mum"
    entry = audit()
    assert (entry["classification"], entry["votes"]["a"]["first"]) == ("BD-COHERENT", ["match"] * 2)
    assert audit()["votes"]["a"]["first"] == ["match"] * 3
    model.a = "umu"
    assert "only 1 of 3 A-runs" in shop.run("differential", "AUTH-LOCK-001", "--yes", "--fresh").err


def test_no_rerun_is_paid_for_once_the_other_direction_has_failed(shop, model):
    model.a, model.b = "mmx", "uuu"
    assert shop.run("differential", "AUTH-LOCK-001", "--yes").status == 2
    assert len(model.of("A")) == 3


def test_a_difference_that_the_sorting_leaves_out_still_counts(audit, model):
    model.b, model.faults["sort"] = "xxx", Fault(text='{"points": []}')
    entry = audit()
    assert entry["classification"] == "B-ONLY-DRIFT"
    assert [(d["kind"], d["runs"]) for d in entry["drifts"]] == [
        ("possible-bug", ["B1", "B2", "B3"])
    ]


def test_a_corrupt_cache_only_costs_calls(audit, model):
    audit()
    for path in (Path(os.environ["TRUEUP_CACHE_DIR"]) / "model-calls").iterdir():
        path.write_bytes(path.read_bytes()[:-5])
    assert (audit()["classification"], len(model.calls)) == ("BD-COHERENT", 24)


def test_a_cache_that_cannot_be_written_is_mentioned(shop):
    (Path(os.environ["TRUEUP_CACHE_DIR"]) / "model-calls").write_text("in the way")
    assert "would pay again" in shop.report("differential", "AUTH-LOCK-001", "--yes")["notes"][0]
