"""Both HTTP back ends, against a server that enforces their contracts."""

import json
import socket
import time

import pytest

from tests.auditors.differential.doubles import KEY, Fault
from tests.auditors.differential.shop import LOCK_RECORD

both = pytest.mark.parametrize("backend", ["anthropic", "openai"])


def attempt(shop, *flags):
    return shop.run("differential", "AUTH-LOCK-001", "--yes", "--format", "json", *flags)


@both
def test_a_whole_audit_keeps_to_the_contract(shop, server, model, backend):
    model.a = model.b = "xxx"
    done = attempt(shop, "--backend", backend, "--model", "claude-sonnet-4-6")
    assert done.json["audits"][0]["classification"] == "BIDIRECTIONAL-DRIFT"
    assert len(server.requests) == 13
    assert {body["model"] for _, _, body in server.requests} == {"claude-sonnet-4-6"}
    assert "Spent 13 calls: 13,000 tokens in and 1,300 out; cost $0.06." in done.err
    assert "**Model**: claude-sonnet-4-6" in shop.read(LOCK_RECORD)


@both
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Fault(stop="refusal"), "refused"),
        (Fault(stop="cut"), "truncated"),
        (Fault(text="I'm sorry, but I shall not help with that."), "refused"),
        (Fault(text="Unfortunately, I cannot. You should ask elsewhere."), "refused"),
        (Fault(text="lorem ipsum"), "nonsense"),
        (Fault(text='{"requirement": "The unit shall'), "nonsense"),
        (Fault(text=""), "empty"),
        (Fault(status=400), "HTTP 400: scripted failure"),
    ],
)
def test_what_is_no_answer_is_tried_again_named_and_never_a_vote(
    shop, model, backend, fault, cause
):
    model.faults["B"] = fault
    done = attempt(shop, "--backend", backend)
    report = json.loads(done.out)
    assert (report["audits"][0]["classification"], report["audits"][0]["record"]) == (None, None)
    assert cause in report["notes"][0]
    assert (done.status, len(model.of("B"))) == (2, 6)
    assert cause in done.err.splitlines()[-1]
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("backend", "status", "cause"),
    [("openai", 429, "rate limit"), ("anthropic", 529, "unavailable")],
)
def test_a_busy_service_is_tried_three_times(shop, model, backend, status, cause):
    model.faults["B"] = Fault(status=status)
    done = attempt(shop, "--backend", backend, "--runs", "2")
    assert (done.status, len(model.of("B"))) == (2, 6)
    assert cause in done.err


def test_a_rate_limit_is_waited_out(shop, server, model):
    server.retry_after, model.faults["A"] = "1", [Fault(status=429)]
    start = time.monotonic()
    assert attempt(shop).json["audits"][0]["votes"]["a"]["first"] == ["match"] * 3
    assert time.monotonic() - start >= 1


def test_a_time_out_is_named(shop, model):
    model.faults["B"] = Fault(seconds=30)
    assert "timed out after 0.5 s" in attempt(shop, "--timeout", "0.5").err


@both
def test_a_refused_key_stops_everything_and_is_not_shown(shop, server, backend):
    server.key = "another"
    done = attempt(shop, "--backend", backend, "--jobs", "1", "BILL-001")
    assert (done.status, len(server.requests)) == (2, 1)
    assert "refused the key" in done.err
    assert KEY not in done.out + done.err


def test_a_missing_key_is_said_before_any_call(shop, server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    done = attempt(shop, "--backend", "anthropic")
    assert (done.status, server.requests) == (2, [])
    assert "ANTHROPIC_API_KEY" in done.err


def test_a_local_server_needs_no_key_and_gets_none_from_netrc(audit, server, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password something\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    server.key = None
    assert audit("--base-url", f"{server.url}/v1/")["classification"] == "BD-COHERENT"


def test_an_older_server_gets_a_request_that_it_knows(audit, server):
    server.unknown_fields = ("max_completion_tokens", "response_format")
    assert audit("--jobs", "1")["classification"] == "BD-COHERENT"
    assert len(server.requests) == 12 + 2
    assert set(server.requests[-1][2]) == {"model", "messages", "max_tokens"}


def test_a_redirect_is_not_followed(shop, server, model):
    model.faults = dict.fromkeys("AB", Fault(status=307))
    assert "check --model and --base-url" in attempt(shop).err
    assert {path for path, _, _ in server.requests} == {"/v1/chat/completions"}


def test_a_server_that_is_down_is_named(shop):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        done = attempt(shop, "--base-url", f"http://127.0.0.1:{unanswered.getsockname()[1]}")
    assert done.status == 2
    assert "can't reach 127.0.0.1" in done.err


def test_the_repository_cannot_choose_a_back_end(shop, server, audit):
    shop.commit(
        {"CLAUDE.md": "## LID Experimental\nbidirectional-differential:\n  model: theirs\n"}
    )
    audit()
    assert {body["model"] for _, _, body in server.requests} == {"default"}
    shop.commit({"trueup.toml": '[differential]\ncommand = "echo"\n'})
    assert "unknown key `differential.command`" in attempt(shop).err
